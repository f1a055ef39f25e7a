"""Timing and peak memory of whole processes, and the row that each benchmark reports.

A benchmark module has `run(folder)`, which works in that scratch folder and yields `Row`s.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

OGRETOOL = [sys.executable, "-m", "ogretool"]
IMPORT_NUMPY = [sys.executable, "-c", "import numpy"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Row:
    """One figure beside its target, which is an upper bound unless `at_least`."""

    name: str
    measured: float
    target: float
    unit: str
    at_least: bool = False
    seconds: float | None = None

    @classmethod
    def timed(cls, name, seconds, peer_seconds, target, unit):
        """A time that is judged by its ratio to a peer's, and also shown as it is."""
        return cls(name, seconds / peer_seconds, target, unit, seconds=seconds)

    @property
    def met(self):
        return self.measured >= self.target if self.at_least else self.measured <= self.target


def cost_of(command, allowed=(0,)):
    """Wall time and peak resident memory of one run."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as log:
        # GNU time does the forking: a child of this process would start out with our own peak.
        timed = ["/usr/bin/time", "--quiet", "-f", "%M", "-o", peak.name, *map(os.fspath, command)]
        started = time.perf_counter()
        status = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=log, check=False).returncode
        seconds = time.perf_counter() - started
        if status not in allowed:
            log.seek(0)
            raise RuntimeError(f"{command} exited with {status}: {log.read().decode(errors='replace')[-2000:]}")
        return Cost(seconds, int(peak.read()) * 1024 / 1e6)


def best_costs(*commands, runs=3, allowed=(0,)):
    """The quickest of some runs of each command. They take turns, so that all meet the same load."""
    rounds = [[cost_of(command, allowed) for command in commands] for _ in range(runs)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]
