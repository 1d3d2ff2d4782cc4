"""Packs a build as an archive and a wheel, or installs it. scripts/package and scripts/install call this.

For package-static, which packs a build for Windows or macOS, the toolchain is the prefix of the static dependencies.
"""

import argparse
import base64
import hashlib
import platform
import shutil
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from bundle import OLDEST_GLIBC, PackagingError, make_bundle, run
from static_bundle import Labels, make_static_bundle


def files_in(directory: Path) -> list[Path]:
    return sorted(file.relative_to(directory) for file in directory.rglob("*") if file.is_file())


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def write_archive(bundle: Path, labels: Labels, directory: Path) -> Path:
    name = f"mkldoctor-{labels.version}-{labels.system}"
    archive = directory / f"{name}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=9) as tar:
        tar.add(bundle, name, filter=without_owner)
    return archive


def write_zip(bundle: Path, labels: Labels, directory: Path) -> Path:
    name = f"mkldoctor-{labels.version}-{labels.system}"
    archive = directory / f"{name}.zip"
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as members:
        for file in files_in(bundle):
            members.write(bundle / file, f"{name}/{file.as_posix()}")
    return archive


def write_wheel(bundle: Path, labels: Labels, directory: Path) -> Path:
    """No Python starts first, since a broken library path may stop Python too: pip puts the launcher itself in bin/."""
    name = f"mkldoctor-{labels.version}"
    tag = f"py3-none-{labels.wheel_platform}"
    metadata = (
        f"Metadata-Version: 2.1\nName: mkldoctor\nVersion: {labels.version}\n"
        "Summary: Diagnose and repair Intel MKL, MKLML, oneDNN and OpenMP installs\n"
        "License: MIT; share/licenses/mkldoctor/BUNDLED lists the licences of the bundled libraries\n"
    )
    wheel = directory / f"{name}-{tag}.whl"
    record = [f"{name}.dist-info/RECORD,,\n"]
    with zipfile.ZipFile(wheel, "w") as members:

        def add(member: str, contents: bytes, mode: int = 0o100644) -> None:
            entry = zipfile.ZipInfo(member)
            entry.external_attr = mode << 16
            members.writestr(entry, contents, zipfile.ZIP_DEFLATED, compresslevel=9)
            digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
            record.append(f"{member},sha256={digest},{len(contents)}\n")

        for file in files_in(bundle):
            place = f"scripts/{file.name}" if file.parent.name == "bin" else f"data/{file.as_posix()}"
            add(f"{name}.data/{place}", (bundle / file).read_bytes(), (bundle / file).stat().st_mode)
        add(f"{name}.dist-info/METADATA", metadata.encode())
        add(f"{name}.dist-info/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode())
        add(f"{name}.dist-info/RECORD", "".join(record).encode())
    return wheel


def put_in_place(file: Path, place: Path) -> Path:
    """By renaming, so that nothing is ever seen half written and a program that is running is not disturbed."""
    place.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(file, f"{place}.new")).replace(place)


def install(bundle: Path, prefix: Path) -> Path:
    for file in files_in(bundle):
        put_in_place(bundle / file, prefix / file)
    return prefix / "bin/mkldoctor"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["package", "install", "package-static"])
    for name in ("build", "toolchain", "destination"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    arguments.destination.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        bundle = Path(scratch) / "bundle"
        if arguments.action == "package-static":
            labels = make_static_bundle(arguments.build, arguments.toolchain, bundle)
        else:
            make_bundle(arguments.build, arguments.toolchain.absolute(), bundle)
            if arguments.action == "install":
                print(install(bundle, arguments.destination))
                return
            version = run(bundle / "bin/mkldoctor", "--version").split()[-1]
            processor = platform.machine()
            labels = Labels(version, f"linux-{processor}", "manylinux_{}_{}_{}".format(*OLDEST_GLIBC, processor))
        for write in (write_zip if labels.system.startswith("windows") else write_archive, write_wheel):
            package = write(bundle, labels, Path(scratch))
            print(put_in_place(package, arguments.destination / package.name))


if __name__ == "__main__":
    try:
        main()
    except (PackagingError, OSError) as error:
        print(f"mkldoctor: {error}", file=sys.stderr)
        sys.exit(2)
