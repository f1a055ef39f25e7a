"""A quick share of `python -m sweeps.damage`."""

import random
import re
from pathlib import Path

import pytest

from tests.hostile.damage import damaged, fault_of, faults_in
from tests.hostile.samples import SAMPLES, make_samples

VARIANTS = 25


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    make_samples(folder)
    return folder


@pytest.fixture(autouse=True)
def _among_the_samples(samples, monkeypatch):
    monkeypatch.chdir(samples)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_sample_is_sound_and_damage_to_it_is_refused_clearly(name, cli):
    sample, chance = SAMPLES[name], random.Random(name)
    assert cli(*sample.commands()[1]).exit_code == 0
    original = Path(sample.file).read_bytes()
    faults = faults_in(sample, [damaged(original, chance) for _ in range(VARIANTS)])
    assert [fault for _, _, fault in faults] == []


@pytest.mark.parametrize("name", ["dotscene", "bscene", "bsp", "pk3", "mesh", "mesh-xml", "glb", "gltf"])
def test_a_cut_off_file_gives_one_line_with_its_place_and_no_output(name, cli, tmp_path):
    whole = Path(SAMPLES[name].file)
    cut = tmp_path / whole.name
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size * 2 // 3])
    result = cli("convert", cut, tmp_path / "out" / "a.scene")
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1
    assert re.match(r" byte \d+: |\d+:\d+: ", line.removeprefix(f"error: {cut}:")), line
    assert not (tmp_path / "out").exists()


def test_a_bug_would_be_noticed(monkeypatch):
    monkeypatch.setattr("ogretool.formats.mesh.read", lambda *_: 1 / 0)
    assert all("ZeroDivisionError" in fault_of(command) for command in SAMPLES["mesh"].commands())
