"""One bash process that is typed into, so that what a remedy exports or changes holds for the next command."""

import contextlib
import os
import select
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_SECONDS = 600  # the first run downloads packages


@dataclass
class Ran:
    status: int
    output: str


class Shell:
    def __init__(self, bash: list[str], scratch: Path, directory: Path, variables: dict[str, str]):
        self.scratch = scratch
        self.process = subprocess.Popen(
            bash,
            cwd=directory,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def close(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def run(self, script: str, log: str = "output") -> Ran:
        """Leaves the script's output and errors in the file `log` of the scratch directory."""
        typed, output = self.scratch / "typed.sh", self.scratch / log
        typed.write_text(script + "\n")
        line = f"source {shlex.quote(str(typed))} </dev/null >{shlex.quote(str(output))} 2>&1; echo $?"
        print(line, file=self.process.stdin, flush=True)
        has_ended = select.select([self.process.stdout], [], [], TIMEOUT_SECONDS)[0]
        status = self.process.stdout.readline() if has_ended else ""
        text = output.read_text(errors="replace")
        if not status:
            raise AssertionError(f"this {'ended the shell' if has_ended else 'did not end'}:\n{script}\n{text}")
        return Ran(int(status), text)

    def must(self, script: str) -> str:
        ran = self.run(script)
        assert ran.status == 0, f"exit status {ran.status} from:\n{script}\n{ran.output}"
        return ran.output
