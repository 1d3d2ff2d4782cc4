"""Turns a build with static libraries, for Windows or macOS, into a directory that runs from anywhere."""

import re
import struct
from pathlib import Path
from typing import NamedTuple

from bundle import PackagingError, run
from static_licences import copy_notices, library_notices, mingw_notices

# Each is part of Windows 10, whose loader finds it before it looks at PATH.
SYSTEM_DLL = re.compile(
    r"(advapi32|bcrypt|crypt32|iphlpapi|kernel32|msvcrt|secur32|shell32|user32|winhttp|ws2_32|api-ms-win-.*)\.dll",
    re.IGNORECASE,
)


class Labels(NamedTuple):
    """The parts of the packages' names."""

    version: str
    system: str
    wheel_platform: str


class MachO(NamedTuple):
    processor: str
    oldest_macos: int
    libraries: list[str]


def cache_value(build: Path, name: str) -> str:
    found = re.search(rf"^{name}:\w+=(.+)$", (build / "CMakeCache.txt").read_text(encoding="utf-8"), re.MULTILINE)
    if not found:
        raise PackagingError(f"{build} has no {name}: it is not a build of a preset for MinGW or macOS")
    return found[1]


def read_macho(program: Path) -> MachO:
    """The oldest macOS is rounded up to a major release, which is all that a wheel's tag can say from 11 on."""
    load_dylib, load_weak_dylib, build_version = 0xC, 0x80000018, 0x32
    image = program.read_bytes()
    magic, processor, count = struct.unpack_from("<II8xI", image)
    if magic != 0xFEEDFACF:
        raise PackagingError(f"{program.name} is neither for Windows nor for one processor of macOS")
    oldest, libraries, offset = 11, [], 32
    for _ in range(count):
        kind, size, name, minimum = struct.unpack_from("<4I", image, offset)
        if kind in (load_dylib, load_weak_dylib):
            libraries.append(image[offset + name : offset + size].rstrip(b"\0").decode())
        if kind == build_version:
            oldest = max(oldest, (minimum + 0xFFFF) >> 16)
        offset += size
    return MachO("arm64" if processor == 0x100000C else "x86_64", oldest, libraries)


def finish_for_macos(bundle: Path, dependencies: Path, version: str) -> Labels:
    images = {name: read_macho(bundle / name) for name in ("bin/mkldoctor", "libexec/mkldoctor/mkldoctor-probe")}
    for name, image in images.items():
        for library in image.libraries:
            if not library.startswith(("/usr/lib/", "/System/Library/")):
                raise PackagingError(f"{name} needs {library}, which is not part of macOS: link it statically")
    copy_notices(library_notices(dependencies, "openssl"), bundle)
    processor, oldest, _ = images["bin/mkldoctor"]
    return Labels(version, f"macos-{processor}", f"macosx_{oldest}_0_{processor}")


def finish_for_windows(bundle: Path, dependencies: Path, version: str, objdump: Path) -> Labels:
    (bundle / "libexec/mkldoctor/mkldoctor-probe.exe").rename(bundle / "bin/mkldoctor-probe.exe")
    for program in (bundle / "bin").iterdir():
        for name in re.findall(r"DLL Name: (\S+)", run(objdump, "-p", program)):
            if not SYSTEM_DLL.fullmatch(name):
                raise PackagingError(f"{program.name} needs {name}, which is not part of Windows: link it statically")
    copy_notices(library_notices(dependencies) | mingw_notices(objdump.parent.parent, dependencies), bundle)
    return Labels(version, "windows-x86_64", "win_amd64")


def make_static_bundle(build: Path, dependencies: Path, bundle: Path) -> Labels:
    run(cache_value(build, "CMAKE_COMMAND"), "--install", build, "--prefix", bundle, "--strip")
    version = cache_value(build, "CMAKE_PROJECT_VERSION")
    if (bundle / "bin/mkldoctor.exe").exists():
        return finish_for_windows(bundle, dependencies, version, Path(cache_value(build, "CMAKE_OBJDUMP")))
    return finish_for_macos(bundle, dependencies, version)
