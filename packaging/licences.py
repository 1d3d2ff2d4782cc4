"""Adds to an install the licences of others' code in it. The conda recipe runs: licences.py INSTALL ENVIRONMENT..."""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

# Their code is in the programs themselves: header-only and static libraries, and glibc's start-up files.
COMPILED_IN = re.compile(
    r"cli11|nlohmann_json|tomlplusplus|libarchive|bzip2|liblzma|libzlib|zstd|pcre2|sysroot_linux-.*"
)
LICENCE_FILE = re.compile(r"share/licenses/|share/doc/glibc-[^/]+/(COPYING.LIB|LICENSES)$")


def licence_files(package: dict[str, Any], environment: Path) -> list[Path]:
    unpacked = Path(package["extracted_package_dir"]) / "info/licenses"
    files = [file for file in unpacked.rglob("*") if file.is_file()]
    files += [environment / name for name in package["files"] if LICENCE_FILE.search(name)]
    if not files:
        raise FileNotFoundError(
            f"the licence of {package['name']} has left conda's package cache: delete {environment} and try again"
        )
    return sorted(files)


def copy_licences(libraries: list[Path], environments: list[Path], install: Path) -> None:
    directory = install / "share/licenses/mkldoctor"
    bundled = {f"lib/{library.name}" for library in libraries}
    index = ["The conda-forge packages that this install holds code from. Each one's recipe names its source.", ""]
    for environment in environments:
        for record in sorted(environment.glob("conda-meta/*.json")):
            package = json.loads(record.read_text(encoding="utf-8"))
            if not (bundled.intersection(package["files"]) or COMPILED_IN.fullmatch(package["name"])):
                continue
            if (directory / package["name"]).exists():  # The compiler's environment may have it too
                continue
            index.append(f"{package['name']} {package['version']} {package['build']}: {package['license']}")
            (directory / package["name"]).mkdir()
            for number, file in enumerate(licence_files(package, environment), start=1):
                shutil.copyfile(file, directory / package["name"] / f"{number}-{file.name}")
    (directory / "BUNDLED").write_text("\n".join(index) + "\n", encoding="utf-8")


if __name__ == "__main__":
    copy_licences([], [Path(argument) for argument in sys.argv[2:]], Path(sys.argv[1]))
