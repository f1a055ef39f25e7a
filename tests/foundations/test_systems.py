"""What differs between machines: how workers start, what the streams lead to, how much memory and time there is."""

import os
import subprocess
import sys
import time
import zipfile

import pytest
from PIL import Image

import ogretool
from ogretool.cli import terminal
from ogretool.geometry import rays
from tests.gltf.building import square
from tests.outside import EXAMPLES, REPOSITORY

COURTYARD = EXAMPLES / "courtyard" / "courtyard.scene"
BATCH = ["-m", "ogretool", "convert", "in", "--out-dir", "out", "--to", "mesh"]
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


@pytest.fixture
def python(tmp_path):
    """Runs in a folder whose `in` has two meshes."""
    for name in "ab":
        ogretool.save(square("BaseWhite"), tmp_path / "in" / f"{name}.mesh")

    def run(*words, workers="spawn", redirect=None, stdout=subprocess.PIPE):
        shell = ["sh", "-c", f'exec "$@" {redirect}', "sh"] if redirect else []
        environment = os.environ | {"PYTHONPATH": str(REPOSITORY), "OGRETOOL_WORKERS": workers}
        return subprocess.run(
            [*shell, sys.executable, *words], cwd=tmp_path, env=environment,
            stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=120, check=False,
        )  # fmt: skip

    return run


def test_a_batch_in_spawned_workers(python, tmp_path):
    zipfile.ZipFile(tmp_path / "media.zip", "w").close()
    result = python(*BATCH, "-r", "media.zip")
    assert (result.returncode, "2 converted" in result.stdout) == (0, True), result.stderr


def test_a_script_needs_no_main_guard(python, tmp_path):
    (tmp_path / "script.py").write_text("import ogretool\nprint(ogretool.validate('in', jobs=2).passed)")
    assert python("script.py").stdout == "True\n"


def test_validate_inside_the_worker_of_a_pool(python):
    script = (
        "import multiprocessing as m, ogretool\nwith m.Pool(1) as p: print(p.apply(ogretool.validate, ['in']).passed)"
    )
    assert python("-c", script, workers="").stdout == "True\n"


@on_posix
def test_a_pipe_without_a_reader_keeps_the_exit_status(python, tmp_path):
    (tmp_path / "in" / "b.mesh").write_bytes(b"damaged")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        result = python(*BATCH, workers="", stdout=pipe)
    assert (result.returncode, "Broken" in result.stderr) == (1, False)


@on_posix
@pytest.mark.parametrize(("redirect", "status"), [(">&-", 0), ("2>&-", 0), (">/dev/full", 2), ("2>/dev/full", 0)])
def test_a_closed_or_full_stream_is_no_bug(python, tmp_path, redirect, status):
    if "full" in redirect and sys.platform != "linux":
        pytest.skip("needs /dev/full")
    words = ["convert", "in/a.mesh", "a.mesh", "--texel-size", "4"]  # which prints a note
    result = python("-m", "ogretool", *words, redirect=redirect)
    assert (result.returncode, (tmp_path / "a.mesh").exists()) == (status, True)
    assert "bug" not in result.stderr and "Exception" not in result.stderr


@pytest.mark.parametrize("error", [MemoryError(), OSError("out of memory when reading image file")])
@pytest.mark.parametrize("command", ["render", "validate"])
def test_running_out_of_memory_is_no_fault_of_an_image(cli, tmp_path, monkeypatch, error, command):
    def fail(*_):
        raise error

    monkeypatch.setattr(Image.Image, "crop", fail)
    image = COURTYARD.with_name("courtyard_sky.png")
    result = cli(command, *((COURTYARD, tmp_path / "a.png", "--size", 40) if command == "render" else (image,)))
    assert (result.exit_code, "out of memory" in result.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_ray_tracer_that_does_not_fit_is_not_taken_to_be_missing(monkeypatch):
    def fail(_):
        raise ImportError("libembree4.so: failed to map segment from shared object")

    monkeypatch.setattr(rays, "import_module", fail)
    with pytest.raises(MemoryError):
        rays.rays_available()


def test_a_long_job_prints_its_stages_into_a_log(monkeypatch, capsys):
    with terminal.progress_bar() as show:
        show("Reading", 0)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(terminal, "_LONG_JOB_SECONDS", 0.01)
    with terminal.progress_bar() as show:
        show("Baking light", 0.25)
        printed = next(filter(None, (time.sleep(0.01) or capsys.readouterr().err for _ in range(1000))))
    assert "25%  Baking light" in printed


def test_render_reports_its_progress(cli, tmp_path, monkeypatch):
    stages = {}
    monkeypatch.setattr(terminal._StageLog, "show", lambda _, stage, done: stages.update({stage: done}))
    assert cli("render", COURTYARD, tmp_path / "a.png", "--size", 40).exit_code == 0
    assert (list(stages), max(stages.values())) == (["Reading", "Gathering triangles", "Drawing", "Smoothing edges"], 1)
