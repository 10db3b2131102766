"""Runs `colwire serve` on a free loopback port, for the tests and the benchmark."""

import contextlib
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RunningGateway:
    url: str
    process: "subprocess.Popen[bytes]"
    log: Path

    @property
    def port(self) -> int:
        return int(self.url.rpartition(":")[2])

    def peak_mebibytes(self) -> float:
        """The most memory that the process has had resident."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


@contextlib.contextmanager
def run_gateway(colwire: Path, upstream: str, *options: str) -> Iterator[RunningGateway]:
    """Raises unless the gateway starts, and later ends with status 0."""
    command = ["setpriv", "--pdeathsig", "KILL", str(colwire)]
    command += ["serve", "--upstream", upstream, "--listen", "127.0.0.1:0", *options]
    with tempfile.NamedTemporaryFile() as file, subprocess.Popen(command, stderr=file) as process:
        log = Path(file.name)
        try:
            while process.poll() is None and not log.read_text().endswith("\n"):
                time.sleep(0.005)
            if "listening on" in log.read_text():
                yield RunningGateway(log.read_text().split()[-1], process, log)
            process.terminate()
            if process.wait(60) != 0:
                raise RuntimeError(f"the gateway ended with status {process.returncode}: {log.read_text()[-4000:]}")
        finally:
            process.kill()
