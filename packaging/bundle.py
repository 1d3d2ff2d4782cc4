"""Turns a Linux build into a directory that runs from anywhere and needs nothing but glibc."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from licences import copy_licences
from stand_ins import stand_in, unused_prefix

OLDEST_GLIBC = (2, 17)
GLIBC_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util))\.so\.\d+")

OPENED_AT_NEED = ["libcrypto.so.3", "libcurl.so.4"]


class PackagingError(Exception):
    """Something that the user must put right."""


def run(*command: str | Path) -> str:
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    if result.returncode != 0:
        raise PackagingError(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def write_stand_in(file: Path, prefix: str, user: Path, toolchain: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        source, versions = Path(scratch) / "stand_in.c", Path(scratch) / "versions"
        code, script = stand_in(prefix, run(toolchain / "bin/nm", "--dynamic", user))
        source.write_text(code)
        versions.write_text(script)
        link = f"-Wl,-soname,{file.name},--version-script,{versions}"
        run(toolchain / "bin/cc", "-shared", "-fPIC", "-Os", link, source, "-o", file)
    return file


def copy_needed_libraries(program: Path, toolchain: Path, directory: Path) -> list[Path]:
    """Copies each under the name by which it is asked for, since a wheel cannot hold links."""
    directory.mkdir()
    files = [program]
    for file in files:
        needed = run(toolchain / "bin/patchelf", "--print-needed", file).split()
        for name in [*needed, *(OPENED_AT_NEED if file == program else [])]:
            if GLIBC_LIBRARY.fullmatch(name) or (directory / name).exists():
                continue
            if file.name.startswith("libcurl.") and (prefix := unused_prefix(name)):
                files.append(write_stand_in(directory / name, prefix, file, toolchain))
            elif (toolchain / "lib" / name).exists():
                files.append(Path(shutil.copyfile(toolchain / "lib" / name, directory / name)))
            else:
                raise PackagingError(f"{file.name} needs {name}, which is not in {toolchain}/lib")
    return files[1:]


def require_old_glibc(file: Path, toolchain: Path) -> None:
    for version in re.findall(r"Name: GLIBC_([\d.]+)", run(toolchain / "bin/readelf", "--version-info", file)):
        if tuple(map(int, version.split("."))) > OLDEST_GLIBC:
            raise PackagingError(f"{file.name} needs glibc {version}: build it with the sysroot of environment.yml")


def erase_prefix(file: Path, toolchain: Path) -> None:
    """OpenSSL and curl look for settings under the prefix that they were installed in. On another machine
    that could be anybody's directory, so it becomes a path of the same length below /dev/null, where no file can be."""
    prefix = bytes(toolchain)
    file.write_bytes(file.read_bytes().replace(prefix, b"/dev/null".ljust(len(prefix), b"/")))


def make_bundle(build: Path, toolchain: Path, prefix: Path) -> None:
    run(toolchain / "bin/cmake", "--install", build, "--prefix", prefix)
    helpers = prefix / "libexec/mkldoctor"
    program = helpers / "mkldoctor"
    libraries = copy_needed_libraries(program, toolchain, helpers / "lib")
    for file in [
        prefix / "bin/mkldoctor",
        helpers / "mkldoctor-probe",
        helpers / "mkldoctor-tracer.so",
        program,
        *libraries,
    ]:
        require_old_glibc(file, toolchain)
        run(toolchain / "bin/strip", "--strip-unneeded", file)
        if file == program or file in libraries:
            # LD_LIBRARY_PATH comes before a RUNPATH, and after an RPATH.
            run_path = "$ORIGIN/lib" if file == program else "$ORIGIN"
            run(toolchain / "bin/patchelf", "--force-rpath", "--set-rpath", run_path, file)
        erase_prefix(file, toolchain)
    copy_licences([library for library in libraries if not unused_prefix(library.name)], [toolchain], prefix)
    for file in [prefix, *prefix.rglob("*")]:
        file.chmod(0o755 if file.stat().st_mode & 0o100 else 0o644)
