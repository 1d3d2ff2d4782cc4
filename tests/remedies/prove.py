"""Proves first remedies on real faults. README.md says how to write a case.

For each case: the real command fails, mkldoctor reports the case's rule, the first remedy is carried out, the command
works, and the finding is gone.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from follow import command_of, follow
from needs import OWN_SYSTEM, in_own_system, needs_of, unmet_need
from shell import Shell

HERE = Path(__file__).resolve().parent
CASES = sorted(HERE.glob("cases/*.sh"))
SEVERITIES = ["note", "warning", "error"]
# How this machine reaches its package registries.
REGISTRY_SETTINGS = re.compile(r"PIP_.*|SSL_CERT_.*|.*_CA_BUNDLE|.*_proxy|CONDARC|MAMBA_ROOT_PREFIX", re.IGNORECASE)
PIP_DIRECTORIES = [".pip", ".config/pip", ".cache/pip"]


def rule_of(case: Path) -> str:
    return case.name.split(".")[0]


def variables_for(scratch: Path, options: argparse.Namespace) -> dict[str, str]:
    clients = map(shutil.which, ["micromamba", "mamba", "conda"])
    return {name: value for name, value in os.environ.items() if REGISTRY_SETTINGS.fullmatch(name)} | {
        "HOME": str(scratch / "home"),
        "PATH": f"{HERE}/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:{options.toolchain}/bin",
        "REMEDIES": str(HERE),
        "SCRATCH": str(scratch),
        "INSTALLS": str(options.installs),
        "TOOLCHAIN": str(options.toolchain),
        "REAL_MKLDOCTOR": str(options.mkldoctor),
        "REAL_CONDA": next(filter(None, clients), "conda-is-missing"),
        "REAL_HOME": str(Path.home()),
        "RULES_FILE": str(options.rules or ""),
        "WINEPREFIX": str(options.installs / "wine"),
        "WINEDEBUG": "-all,err+module",
        "WINEDLLOVERRIDES": "winedbg.exe=",
        "MKLDOCTOR_STRICT": "1",
        "OMP_NUM_THREADS": "2",
        "MKL_DYNAMIC": "FALSE",
    }


def furnish(scratch: Path):
    for name in ["work", "home", "told"]:
        (scratch / name).mkdir()
    for name in PIP_DIRECTORIES:
        if (Path.home() / name).is_dir():
            (scratch / "home" / name).parent.mkdir(exist_ok=True)
            (scratch / "home" / name).symlink_to(Path.home() / name)


def diagnose(shell: Shell, arguments: list[str]) -> list[dict]:
    report = shell.scratch / "report.json"
    report.unlink(missing_ok=True)
    ran = shell.run(shlex.join(["mkldoctor", arguments[0], "--json", "--output", str(report), *arguments[1:]]))
    assert report.exists(), f"mkldoctor made no report:\n{ran.output}"
    return json.loads(report.read_text())["findings"]


def describe(findings: list[dict]) -> str:
    return "\n".join(f"{one['severity']}[{one['id']}] {one['message']}" for one in findings) or "nothing"


def prove(case: Path, shell: Shell) -> str:
    """Returns the remedy that was followed. Raises AssertionError at the first step that goes wrong."""
    shell.must(f'set -e -o pipefail; source "$REMEDIES/set_up.sh"; source {shlex.quote(str(case))}; set +e')
    told = {file.name: file.read_text().split("\0")[:-1] for file in (shell.scratch / "told").iterdir()}
    command, symptom = told["fails"]

    before = shell.run(f"({command})", log="log")
    assert before.status != 0, f"it works before the remedy:\n{before.output}"
    assert symptom in before.output, f'it fails without "{symptom}":\n{before.output}'
    findings = diagnose(shell, told["doctor"])
    finding = next((one for one in findings if one["id"] == rule_of(case)), None)
    assert finding, f"for this failure:\n{before.output}\nmkldoctor reports {describe(findings)}"
    remedy = finding["remedies"][0]
    if finding["title"].startswith("Likeliest cause"):
        shell.must(command_of(remedy, told))  # This one only tells the causes apart, and the cure comes next.
        remedy = finding["remedies"][1]
    printed = f"{remedy['text']} {remedy.get('command') or ''}"

    follow(remedy, told, shell, shell.scratch / "work/Makefile")
    after = shell.run(f"({command})", log="log")
    assert after.status == 0, f"it still fails after: {printed}\n{after.output}"
    # A rule may still have a note to make where it had an error.
    lowest = min(SEVERITIES.index(finding["severity"]), SEVERITIES.index("warning"))
    left = [
        one
        for one in diagnose(shell, told["doctor"])
        if one["severity"] == "error" or (one["id"] == finding["id"] and SEVERITIES.index(one["severity"]) >= lowest)
    ]
    assert not left, f"it works after: {printed}\nbut mkldoctor reports {describe(left)}"
    return printed


def passes(case: Path, options: argparse.Namespace) -> bool:
    if need := unmet_need(case, options.large):
        print(f"skipped {case.stem}: it needs {need}")
        return True
    bash = in_own_system("bash") if OWN_SYSTEM in needs_of(case) else ["bash"]
    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="remedy-", delete=not options.keep) as directory:
        scratch = Path(directory).resolve()
        furnish(scratch)
        with closing(Shell(bash, scratch, scratch / "work", variables_for(scratch, options))) as shell:
            try:
                verdict, words = "proved", prove(case, shell)
            except AssertionError as error:
                verdict, words = "FAILED", str(error)
    kept = f", in {scratch}" if options.keep else ""
    print(f"{verdict} {case.stem} ({time.monotonic() - start:.1f} s{kept}): {words}", flush=True)
    return verdict == "proved"


def shared_libraries(installs: Path) -> set[tuple]:
    """Cases link to these files, and conda's environments share them by hard links, so a careless write would show."""
    return {(file, file.lstat().st_size, file.lstat().st_mtime_ns) for file in installs.glob("*/lib/lib*")}


def main():
    cache = Path.home() / ".cache/mkldoctor-dev"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the cases whose names begin so")
    parser.add_argument("--mkldoctor", type=Path, default=HERE.parent.parent / "build/bin/mkldoctor")
    parser.add_argument("--rules", type=lambda name: Path(name).resolve(), help="an edited copy of the built-in rules")
    parser.add_argument("--installs", type=Path, default=cache / "installs")
    parser.add_argument("--toolchain", type=Path, default=cache / "toolchain")
    parser.add_argument("--shard", default="0/1", metavar="INDEX/COUNT")
    parser.add_argument("--large", action="store_true", help="also run the cases that need large downloads")
    parser.add_argument("--keep", action="store_true", help="keep the scratch directories")
    options = parser.parse_args()
    options.mkldoctor = options.mkldoctor.resolve()
    index, count = map(int, options.shard.split("/"))
    cases = [case for case in CASES if case.name.startswith(tuple(options.names or [""]))][index::count]
    if not cases:
        parser.error("no case has such a name")

    before = shared_libraries(options.installs)
    failures = [case.stem for case in cases if not passes(case, options)]
    failures += [f"{file} was changed" for file, *_ in before ^ shared_libraries(options.installs)]
    print(f"{len(cases)} cases, {len(failures)} failures.", *failures)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
