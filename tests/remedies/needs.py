"""What a case may need of the machine, which it says in a line such as "# Needs two CPUs."."""

import os
import platform
import re
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

OWN_SYSTEM = "a Debian 12 of its own"
LARGE_DOWNLOADS = "large downloads"


def needs_of(case: Path) -> list[str]:
    return re.findall(r"^# Needs (.+)\.$", case.read_text(), re.MULTILINE)


def in_own_system(*command: str) -> list[str]:
    script = Path(__file__).resolve().parent / "own_system.sh"
    return ["env", f"OUTER_MOUNTS={os.readlink('/proc/self/ns/mnt')}", "unshare", "-rm", str(script), *command]


@cache
def can_have_own_system() -> bool:
    with tempfile.TemporaryDirectory(prefix="remedy-") as scratch:
        command = in_own_system("grep", "--quiet", "=bookworm", "/etc/os-release")
        return subprocess.run(command, env=os.environ | {"SCRATCH": scratch}, check=False).returncode == 0


def is_zen() -> bool:
    cpu = Path("/proc/cpuinfo").read_text()
    return "AuthenticAMD" in cpu and int(re.search(r"cpu family\s*: (\d+)", cpu)[1]) >= 0x17


def can_profile() -> bool:
    command = ["perf", "record", "--event=cpu-clock:u", "--no-buildid-cache", "--output=-", "true"]
    return bool(shutil.which("perf")) and subprocess.run(command, capture_output=True, check=False).returncode == 0


def unmet_need(case: Path, large: bool) -> str | None:
    checks = {
        "two CPUs": lambda: len(os.sched_getaffinity(0)) >= 2,
        "Linux 6.3": lambda: [int(part) for part in re.findall(r"\d+", platform.release())[:2]] >= [6, 3],
        "an AMD Zen processor": is_zen,
        "perf": can_profile,
        OWN_SYSTEM: can_have_own_system,
        LARGE_DOWNLOADS: lambda: large,
    }
    return next((need for need in needs_of(case) if not checks[need]()), None)
