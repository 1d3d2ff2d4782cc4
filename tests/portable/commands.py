"""Takes a sample program from failure to working and back with each command, on Linux, Windows or macOS."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import venv
from pathlib import Path

ON_WINDOWS = sys.platform == "win32"
EXE = ".exe" if ON_WINDOWS else ""
SEARCH_PATH = {"win32": "PATH", "darwin": "DYLD_LIBRARY_PATH"}.get(sys.platform, "LD_LIBRARY_PATH")


class Commands(unittest.TestCase):
    program: Path
    sample: Path
    real_install: Path | None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home = Path(scratch.name).resolve()
        self.work = Path(shutil.copytree(self.sample, self.home / "a user" / "my modèl"))
        self.app = self.work / f"bin/app{EXE}"
        (self.library,) = (self.work / "lib").iterdir()

    def start(self, *command, **variables):
        kept = {name: value for name, value in os.environ.items() if name.startswith(("SYSTEMROOT", "WINE"))}
        homes = dict.fromkeys(["HOME", "USERPROFILE", "LOCALAPPDATA", "TEMP", "TMPDIR"], str(self.home))
        return subprocess.run(
            command,
            env=kept | homes | {"PATH": ""} | variables,
            cwd=self.work,
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=600,
        )

    def doctor(self, status, *arguments, **variables):
        ran = self.start(self.program, *arguments, **variables)
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return ran

    def errors_in(self, report):
        return [json.dumps(finding) for finding in json.loads(report)["findings"] if finding["severity"] == "error"]

    def test_the_examples_of_every_rule_hold(self):
        self.assertIn(" 0 failures", self.doctor(0, "explain", "--test").stdout)

    def test_check_names_the_library_until_it_can_be_found(self):
        (error,) = self.errors_in(self.doctor(1, "check", "--json", self.app).stdout)
        self.assertIn(self.library.name, error)
        self.doctor(0, "check", self.app, **{SEARCH_PATH: str(self.library.parent)})

    def test_tree_and_list_show_where_it_is(self):
        for command in ("tree", "list"):
            report = self.doctor(0, command, self.app, **{SEARCH_PATH: str(self.library.parent)}).stdout
            self.assertIn(f"my modèl/lib/{self.library.name}", report)

    def test_run_names_the_library_and_sees_it_load(self):
        failed = self.start(self.program, "run", "--json", "--output", "report.json", "--", self.app)
        self.assertNotEqual(failed.returncode, 0)
        (error,) = self.errors_in((self.work / "report.json").read_text(encoding="utf-8"))
        self.assertIn(self.library.name, error)
        cured = self.doctor(0, "run", "--", self.app, **{SEARCH_PATH: str(self.library.parent)})
        self.assertEqual(cured.stdout, "13\n")
        self.assertIn(f"lib/{self.library.name}", cured.stderr)
        self.assertNotIn("Not checked", cured.stderr)

    def test_fix_cures_it_and_undo_takes_that_back(self):
        self.assertNotEqual(self.start(self.app).returncode, 0)
        report = self.doctor(0, "fix", "--yes", self.app).stdout
        self.assertIn("pass  sgemm", report)
        # On Windows the library is copied. Elsewhere, the last line says what to type.
        cured = [self.app] if ON_WINDOWS else ["/bin/sh", "-c", report.splitlines()[-1] + " && bin/app"]
        self.assertEqual(self.start(*cured).stdout, "13\n")
        self.doctor(0, "fix", "--undo")
        self.assertNotEqual(self.start(*cured).returncode, 0)

    def test_selftest_computes_with_the_library(self):
        self.assertIn("pass  sgemm", self.doctor(0, "selftest", self.library).stdout)

    def test_it_starts_with_junk_on_the_search_path(self):
        junk = self.home / "junk"
        junk.mkdir()
        for name in ("zlib1.dll", "libwinpthread-1.dll", "libstdc++-6.dll", "libstdc++.so.6", "libcurl.so.4"):
            (junk / name).write_text("junk")
        self.doctor(0, "check", self.library, **{SEARCH_PATH: str(junk)})

    def test_a_real_install_is_healthy_and_computes(self):
        if not self.real_install:
            self.skipTest("--real-install is not given")
        activated = {"PATH": str(self.real_install / "Library/bin")} if ON_WINDOWS else {}
        self.doctor(0, "check", self.real_install, **activated)
        results = json.loads(self.doctor(0, "selftest", "--json", self.real_install, **activated).stdout)["results"]
        self.assertEqual({result["passed"] for result in results}, {True})


def install_packages(packages: Path, scratch: Path) -> list[Path]:
    (archive,) = [*packages.glob("*.zip"), *packages.glob("*.tar.gz")]
    (wheel,) = packages.glob("*.whl")
    shutil.unpack_archive(archive, scratch / "unpacked")
    venv.create(scratch / "venv", with_pip=True, symlinks=not ON_WINDOWS)
    scripts = scratch / "venv" / ("Scripts" if ON_WINDOWS else "bin")
    subprocess.run([scripts / f"python{EXE}", "-m", "pip", "install", "--quiet", "--no-index", wheel], check=True)
    (unpacked,) = scratch.glob(f"unpacked/*/bin/mkldoctor{EXE}")
    return [unpacked, scripts / f"mkldoctor{EXE}"]


def passes(program: Path) -> bool:
    print(f"Testing {program}", file=sys.stderr)
    Commands.program = program
    return unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Commands)).wasSuccessful()


def main() -> int:
    def absolute(text):
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=absolute, help="tests/portable/sample in a build directory")
    parser.add_argument("subject", type=absolute, help="mkldoctor, or a directory with its archive and its wheel")
    parser.add_argument("--real-install", type=absolute, help="a conda environment with MKL or oneDNN")
    arguments = parser.parse_args()
    Commands.sample, Commands.real_install = arguments.sample, arguments.real_install
    with tempfile.TemporaryDirectory() as scratch:
        subject = arguments.subject
        programs = install_packages(subject, Path(scratch)) if subject.is_dir() else [subject]
        return sum(not passes(program) for program in programs)


if __name__ == "__main__":
    sys.exit(main())
