"""Truncates and mutates a sample of every format, and runs convert, inspect and validate on each under a 2 GB cap.

python -m sweeps.damage FOLDER COUNT [SAMPLE...]

The first file that shows each kind of fault is kept in FOLDER.
"""

import os
import random
import sys
import tempfile
from pathlib import Path

from tests.hostile.damage import cap_memory, damaged, faults_in
from tests.hostile.samples import SAMPLES, make_samples


def sweep(name, count, kept):
    sample, chance = SAMPLES[name], random.Random(f"{name} {count}")
    original = Path(sample.file).read_bytes()
    kinds = set()
    for variant, command, fault in faults_in(sample, (damaged(original, chance) for _ in range(count))):
        kind = next((line for line in reversed(fault.splitlines()) if "ogretool/" in line), fault)
        if kind not in kinds:
            kinds.add(kind)
            (kept / f"{name}-{len(kinds)}-{Path(sample.file).name}").write_bytes(variant)
            print(f"{name}-{len(kinds)}: {' '.join(command)}", kind, *fault.splitlines()[-4:], sep="\n", flush=True)
    print(f"{name}: {count:,} variants, {len(kinds)} kinds of fault", flush=True)
    return not kinds


def main(folder, count, *names):
    kept = Path(folder).resolve()
    kept.mkdir(parents=True, exist_ok=True)
    cap_memory()
    with tempfile.TemporaryDirectory() as samples:
        make_samples(Path(samples))
        os.chdir(samples)
        results = [sweep(name, int(count), kept) for name in names or SAMPLES]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
