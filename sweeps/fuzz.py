"""Coverage-guided fuzzing of one parser with atheris: python -m sweeps.fuzz PARSER FOLDER [libFuzzer's flags]

FOLDER gathers the inputs that reach new code, and any that crash. Install the `fuzz` extra first.
"""

import contextlib
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(
    include=["ogretool.formats", "ogretool.model", "ogretool.geometry", "ogretool.resources"]
):
    from ogretool.core.errors import OgretoolError
    from ogretool.formats.context import ReadContext
    from ogretool.formats.level_data import read_level_data
    from ogretool.formats.quake_shader import parse_shader, split_script
    from ogretool.formats.registry import FORMATS
    from tests.hostile.damage import resealed
    from tests.hostile.samples import SAMPLES, make_samples

    PARSERS = {
        each.name: lambda data, each=each: each.read(resealed(data), ReadContext())
        for each in FORMATS
        if each.name != "pk3"
    }
    PARSERS["shader"] = lambda data: [parse_shader(each) for each in split_script(data)]
    PARSERS["level-data"] = lambda data: read_level_data(data, "a.level.json")

    def main(name, folder, *flags):
        def parse(data):
            with contextlib.suppress(OgretoolError):
                PARSERS[name](data)

        inputs = Path(folder, name)
        inputs.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as samples:
            make_samples(Path(samples))
            (inputs / "sample").write_bytes(Path(samples, SAMPLES[name].file).read_bytes())
        warnings.simplefilter("error", RuntimeWarning)
        limits = ["-rss_limit_mb=2048", "-timeout=20", f"-artifact_prefix={inputs}-"]
        atheris.Setup([sys.argv[0], str(inputs), *limits, *flags], parse)
        atheris.Fuzz()

    # Within the block, because each format's module is imported on first use.
    if __name__ == "__main__":
        main(*sys.argv[1:])
