"""Times pairs of commands in turn, and prints each pair's ratio. Exits 1 if one is over its limit."""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

Command = list[str | Path]


@dataclass
class Pair:
    title: str
    ours: Command
    peer_title: str
    peer: Command
    most_ratio: float
    most_megabytes: int | None = None
    status: int = 0
    peer_status: int = 0


def measure(command: Command, expected_status: int = 0) -> tuple[float, float]:
    """Seconds, and peak resident megabytes."""
    start = time.perf_counter()
    # Into a pipe, since grep stops at its first match when it writes to /dev/null.
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        output = child.stdout.read() if child.stdout else b""
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) != expected_status:
        sys.exit(f"{command} failed:\n{output[-2000:].decode(errors='replace')}")
    return seconds, usage.ru_maxrss / 1024


def write_build_log(path: Path) -> None:
    """100 MB of a healthy build of a project that uses MKL and oneDNN: most lines name one of them."""
    chance = random.Random(1)
    directories = ["third_party/mkl-dnn/src/cpu", "aten/src/native/mkl", "src/compiler", "src/io", "src/tensor"]
    forms = [
        "[{n}/9000] Building CXX object {place}/CMakeFiles/objects.dir/unit_{n}.cpp.o",
        "/usr/bin/c++ -DUSE_MKL -I/opt/intel/mkl/include -O2 -fopenmp -o {place}/unit_{n}.o -c {place}/unit_{n}.cpp",
        "{place}/unit_{n}.cpp:{n}:7: warning: unused variable 'size' [-Wunused-variable]",
        "  {n} |   int size = tensor.dim();",
        "-- Looking for feature_{n} - not found",
        "test_{n} ({place}) ... ok",
    ]
    with path.open("w") as log:
        while log.tell() < 100_000_000:
            lines = (form.format(n=chance.randrange(9000), place=chance.choice(directories)) for form in forms * 1000)
            log.write("\n".join(chance.sample(list(lines), 6000)) + "\n")


def write_error_log(path: Path) -> None:
    """100 MB in which every line is a compiler's or a linker's error, in code that has nothing to do with MKL."""
    chance = random.Random(1)
    forms = [
        "src/io/unit_{n}.cpp:{n}:7: error: 'size_{n}' was not declared in this scope",
        "src/io/unit_{n}.cpp:{n}:9: error: 'class Reader{n}' has no member named 'close'",
        "src/net/unit_{n}.cpp:{n}:3: error: no matching function for call to 'send_{n}(int&, const char*)'",
        "src/net/unit_{n}.cpp:{n}:5: error: invalid conversion from 'const char*' to 'int' [-fpermissive]",
        "src/app/unit_{n}.cpp:1:10: fatal error: part_{n}.h: No such file or directory",
        "/usr/bin/ld: unit_{n}.cpp:(.text+0x{n}): undefined reference to `parse_{n}'",
    ]
    with path.open("w") as log:
        while log.tell() < 100_000_000:
            log.writelines(chance.choice(forms).format(n=chance.randrange(9000)) + "\n" for _ in range(6000))


def write_makefile(directory: Path, libraries: Path) -> None:
    """3,000 rules that each link MKL from that directory."""
    directory.mkdir()
    names = [f"program-{number}" for number in range(3000)]
    rules = [f"{name}: {name}.o\n\tgcc $^ -o $@ -L{libraries} -lmkl_rt\n" for name in names]
    (directory / "Makefile").write_text(f"all: {' '.join(names)}\n" + "".join(rules))


def write_programs(
    directory: Path, count: int, prefix: Path, library: str = "libmkl_rt.so.3", found: bool = True
) -> None:
    """That many programs which use a library of the prefix."""
    directory.mkdir()
    program = directory / "program-0"
    link: Command = ["-Wl,--no-as-needed", prefix / "lib" / library, f"-Wl,-rpath,{prefix}/{'lib' if found else 'no'}"]
    subprocess.run(["gcc", "-xc", "-", "-xnone", "-o", program, *link], input=b"int main(void) {}", check=True)
    for number in range(1, count):
        copy = directory / f"program-{number}"
        copy.write_bytes(program.read_bytes())
        copy.chmod(0o755)


def watched_pairs(doctor: Path, prefix: Path, scratch: Path) -> list[Pair]:
    python = prefix / "bin/python"
    product = "import numpy, time\na = numpy.ones((1500, 1500))\n"
    timing = (
        product + "a @ a\nstart = time.time()\nfor _ in range(10): a @ a\nprint(round(100 / (time.time() - start)))"
    )
    repeats = int(subprocess.run([python, "-c", timing], capture_output=True, check=True).stdout)
    (scratch / "unit.c").write_text("int unit(void) { return 1; }\n")
    # gcc starts cc1 and as for each.
    units = [f"unit-{number}.o" for number in range(333)]
    (scratch / "Makefile").write_text(f"all: {' '.join(units)}\nunit-%.o:\n\tgcc -c unit.c -o $@\n")
    commands: list[tuple[str, Command, float]] = [
        ('`python -c "import torch"`', [python, "-c", "import torch"], 1.15),
        ("ten seconds of matrix products", [python, "-c", product + f"for _ in range({repeats}): a @ a"], 1.03),
        ("`make`, 1,000 processes", ["make", "--always-make", "-C", scratch], 1.25),
        ("1,000 runs of `/bin/true`", ["sh", "-c", "for n in $(seq 1000); do /bin/true; done"], 2.5),
    ]
    pairs = [
        Pair(f"`run` on {title}", [doctor, "run", "--", *bare], "bare", bare, most) for title, bare, most in commands
    ]
    printing = f"for n in $(seq $0); do cat {scratch / 'build.log'}; done"
    long, short = (
        ["sh", "-c", f"\"$0\" run -- sh -c '{printing}' {copies} | wc -c", str(doctor)] for copies in (10, 1)
    )
    return [*pairs, Pair("`run` on 1 GB of output", [*long], "on 100 MB", [*short], 12, 100)]


def make_pairs(doctor: Path, prefix: Path, scratch: Path) -> list[Pair]:
    library = prefix / "lib/libtorch_python.so"
    if not library.exists():
        library = next(prefix.glob("lib/python3*/site-packages/torch/lib/libtorch_python.so"))
    log, few, many = scratch / "build.log", scratch / "few", scratch / "many"
    errors = scratch / "errors.log"
    write_build_log(log)
    write_error_log(errors)
    write_programs(few, 30, prefix)
    write_programs(many, 300, prefix)
    write_programs(scratch / "healthy", 3000, prefix, "libdnnl.so.3")
    write_programs(scratch / "lacking", 3000, prefix, "libdnnl.so.3", found=False)
    write_makefile(scratch / "sound", prefix / "lib")
    write_makefile(scratch / "faulty", scratch)
    healthy, lacking, sound, faulty = (scratch / name for name in ("healthy", "lacking", "sound", "faulty"))
    importing: Command = [prefix / "bin/python", "-c", "import torch"]
    grep: Command = ["grep", "-ciE", "mkl|omp|dnn", log]
    return [
        Pair("`tree libtorch_python.so`", [doctor, "tree", library], "`ldd`", ["ldd", library], 1),
        Pair("`check libtorch_python.so`", [doctor, "check", library], "`ldd -r`", ["ldd", "-r", library], 0.5),
        Pair("`check PREFIX`", [doctor, "check", prefix], '`python -c "import torch"`', importing, 0.05, 60),
        Pair("`check --log`, 100 MB", [doctor, "check", "--log-only", "--log", log], "`grep -ciE`", grep, 1.2, 100),
        Pair(
            "`check --log`, 100 MB of errors",
            [doctor, "check", "--log-only", "--log", errors],
            "`grep -ciE`",
            [*grep[:-1], errors],
            4,
            100,
            peer_status=1,
        ),
        Pair("`check` on 300 programs", [doctor, "check", many], "the same on 30", [doctor, "check", few], 12),
        Pair(
            "3,000 programs that lack a library",
            [doctor, "check", lacking],
            "healthy",
            [doctor, "check", healthy],
            3,
            status=1,
        ),
        Pair("3,000 faulty link rules", [doctor, "check", faulty], "sound ones", [doctor, "check", sound], 3, status=1),
        *watched_pairs(doctor, prefix, scratch),
    ]


def report(pair: Pair, runs: int) -> bool:
    # The first round warms the disk cache.
    rounds = [(measure(pair.ours, pair.status), measure(pair.peer, pair.peer_status)) for _ in range(runs + 1)][1:]
    ours = statistics.median(our_round[0] for our_round, _ in rounds)
    peer = statistics.median(peer_round[0] for _, peer_round in rounds)
    megabytes = max(our_round[1] for our_round, _ in rounds)
    memory_limit = f" ({pair.most_megabytes})" if pair.most_megabytes else ""
    print(
        f"| {pair.title} | {ours * 1000:.0f} ms | {pair.peer_title} | {peer * 1000:.0f} ms "
        f"| {ours / peer:.3g} ({pair.most_ratio:.3g}) | {megabytes:.0f} MB{memory_limit} |",
        flush=True,
    )
    return ours / peer <= pair.most_ratio and megabytes <= (pair.most_megabytes or megabytes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("doctor", type=Path)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--only", default="", help="the rows whose title has this text")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        pairs = make_pairs(arguments.doctor, arguments.prefix, Path(scratch))
        print("| Command | Time | Peer | Time | Ratio (limit) | Peak memory (limit) |\n|---|---|---|---|---|---|")
        verdicts = [report(pair, arguments.runs) for pair in pairs if arguments.only in pair.title]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
