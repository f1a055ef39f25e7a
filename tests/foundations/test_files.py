"""Reading stays inside the resource places, and writing is all or nothing."""

import errno
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ogretool
from ogretool.core.errors import AssetError, JobError, LimitError
from ogretool.core.limits import Limits, use_limits
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.outputs import write_files
from tests.outside import EXAMPLES


def resources_of(path):
    return Resources(PlaceCache().given(path))


@pytest.fixture
def place(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "secret.png").write_bytes(b"secret")
    (tmp_path / "place" / "Sub").mkdir(parents=True)
    (tmp_path / "place" / "Sub" / "Wall.png").write_bytes(b"wall")
    return tmp_path / "place"


@pytest.mark.parametrize(
    ("name", "how"),
    [("Sub/Wall.png", "exact"), ("Sub\\Wall.png", "exact"), ("sub/wall.PNG", "case"), ("C:\\x\\Wall.png", "folder")],
)
def test_a_look_up_says_how_lenient_it_was(place, name, how):
    found = resources_of(place).match(name)
    assert (found.how, found.entry.read()) == (how, b"wall")


def test_no_name_leads_out_of_its_place(place):
    secret = place.parent / "outside" / "secret.png"
    (place / "linked").symlink_to(secret.parent)
    (place / "link.png").symlink_to(secret)
    (place / "loop.png").symlink_to(place / "loop.png")
    (place / "inner.png").symlink_to(place / "Sub" / "Wall.png")
    resources = resources_of(place)
    for name in (
        "../outside/secret.png",
        "Sub/../../outside/secret.png",
        str(secret),
        "linked/secret.png",
        "link.png",
        "loop.png",
    ):
        assert resources.open(name) is None
    assert resources.open("inner.png") == b"wall"


def test_a_place_and_its_archives_may_be_links(place):
    with zipfile.ZipFile(place.parent / "outside" / "real.zip", "w") as archive:
        archive.writestr("packed.png", b"packed")
        archive.writestr("../escaped.png", b"escaped")
    (place / "pak0.pk3").symlink_to(place.parent / "outside" / "real.zip")
    (place.parent / "link").symlink_to(place)
    resources = resources_of(place.parent / "link")
    assert [resources.open(name) for name in ("packed.png", "Wall.png", "../escaped.png")] == [b"packed", b"wall", None]


def test_an_archive_member_is_refused_before_it_expands_past_the_limit(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.png", bytes(100_000))
    with use_limits(Limits(file_bytes=50_000)), pytest.raises(LimitError, match="--max file-bytes"):
        resources_of(tmp_path / "a.zip").open("big.png")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_half_way_leaves_every_file_as_it_was(tmp_path, monkeypatch, step, failure):
    write_files(tmp_path, {"side": b"old", "main": b"old"})
    real = getattr(Path, step)

    def fail_on_the_last(path, argument):
        if path.name == "2":
            raise failure
        return real(path, argument)

    monkeypatch.setattr(Path, step, fail_on_the_last)
    with pytest.raises(JobError if isinstance(failure, OSError) else KeyboardInterrupt):
        write_files(tmp_path, {"side": b"new", "extra": b"new", "main": b"new"})
    assert contents(tmp_path) == {"side": b"old", "main": b"old"}


@pytest.mark.parametrize("name", ["../x", "/x", "a/../../x", "linked/x"])
def test_no_output_lands_outside_its_folder(place, name):
    (place / "linked").symlink_to(place.parent / "outside")
    with pytest.raises(AssetError, match="outside"):
        write_files(place, {name: b"", "main": b""})
    assert not list(place.parent.rglob("x"))


def test_an_output_that_is_a_link_is_replaced_and_not_followed(place):
    secret = place.parent / "outside" / "secret.png"
    (place / "main").symlink_to(secret)
    write_files(place, {"main": b"new"})
    assert (secret.read_bytes(), (place / "main").read_bytes()) == (b"secret", b"new")


def test_replacing_the_input_takes_force(tmp_path, cli):
    scene = tmp_path / "a.scene"
    scene.write_text(original := '<scene formatVersion="1.1"><nodes/></scene>')
    result = cli("convert", scene, scene)
    assert (result.exit_code, "--force" in result.stderr, scene.read_text()) == (2, True, original)
    assert cli("convert", scene, scene, "--force").exit_code == 0
    assert scene.read_text() != original


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(JobError, match="pipe"):
        write_files(tmp_path, {"pipe": b""})
    assert (tmp_path / "pipe").is_fifo()


def test_a_mesh_that_was_asked_for_between_load_and_save_is_protected(tmp_path):
    shutil.copytree(EXAMPLES / "courtyard", tmp_path, dirs_exist_ok=True)
    bundle, crate = ogretool.load(tmp_path / "courtyard.scene"), tmp_path / "courtyard_crate.mesh"
    with ThreadPoolExecutor() as threads:
        threads.submit(bundle.mesh, crate.name).result()
    assert bundle.referenced("mesh", crate.name).report.path == crate.as_posix()
    with pytest.raises(JobError, match="this run read that file"):
        ogretool.save(bundle, crate)
