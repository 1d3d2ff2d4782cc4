"""Finds the licence notices of what a static build holds, and refuses to go on without one."""

import shutil
from pathlib import Path

from bundle import PackagingError

# By their names in vcpkg.
LINKED = ["cli11", "curl", "fmt", "libarchive", "lief", "nlohmann-json", "pcre2", "simdutf", "tomlplusplus"]
INSIDE_LIBARCHIVE = ["bzip2", "liblzma", "zlib", "zstd"]
INSIDE_LIEF = ["frozen", "mbedtls", "spdlog", "tcb-span", "tl-expected", "utfcpp"]

Notices = dict[str, list[Path]]


def notices_of(name: str, prefix: Path, *other_places: Path) -> list[Path]:
    own_place = prefix / "share/licenses" / name
    for place in (own_place, *other_places):
        if files := sorted(file for file in (place, *place.glob("*")) if file.is_file()):
            return files
    raise PackagingError(f"the program holds code of {name}: put its licence in {own_place}")


def library_notices(prefix: Path, *further_names: str) -> Notices:
    names = [*LINKED, *INSIDE_LIBARCHIVE, *INSIDE_LIEF, *further_names]
    names += [directory.name for directory in prefix.glob("share/licenses/*")]
    return {name: notices_of(name, prefix, prefix / "share" / name / "copyright") for name in names}


def mingw_notices(compiler: Path, prefix: Path) -> Notices:
    """Where MinGW-Builds and Debian keep them, below the compiler's own prefix."""
    debians = compiler / "share/doc/mingw-w64-common/copyright"
    return {
        name: notices_of(name, prefix, compiler / "licenses" / name, debians) for name in ("mingw-w64", "winpthreads")
    }


def copy_notices(notices: Notices, bundle: Path) -> None:
    directory = bundle / "share/licenses/mkldoctor"
    for name, files in notices.items():
        (directory / name).mkdir(parents=True)
        for file in files:
            shutil.copyfile(file, directory / name / file.name)
    index = ["The libraries that are linked into these programs.", "", *sorted(notices)]
    (directory / "BUNDLED").write_text("\n".join(index) + "\n", encoding="utf-8")
