import subprocess
import sys

import pytest
from PIL import Image

import ogretool
from tests.levels.building import level_bytes, room
from tests.live.engine import drive, run_python
from tests.loader.engine import OGRE_14
from tests.loader.scenes import differences, full_scene, write_resources
from tests.outside import EXAMPLES, compare_pictures

COURTYARD = EXAMPLES / "courtyard/courtyard.scene"


@pytest.fixture(scope="module")
def bindings(engines):
    if run_python("-c", "import click, lxml, PIL, pytest").returncode:
        pytest.skip("needs ogretool's dependencies in ogre-live's Python: see .ci/run")


def test_without_the_bindings_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "Ogre", None)
    for call in (ogretool.live.load, ogretool.live.save):
        with pytest.raises(ogretool.JobError, match=r"ogretool\[live\].*CPython 3\.12 and 3\.14"):
            call("a.scene", None)


def test_a_plain_import_reaches_it_without_loading_the_bindings():
    code = "import sys, ogretool; assert ogretool.live.load and not {'Ogre', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_in_the_engine(bindings):
    assert drive("test") == "passed"


def test_what_one_loader_saves_the_other_loads(bindings, tmp_path):
    if OGRE_14.missing:
        pytest.skip(OGRE_14.missing)
    write_resources(tmp_path)
    first, second, third, fourth = (tmp_path / f"{number}.bscene" for number in range(4))
    ogretool.save(full_scene(), first)
    OGRE_14.drive(tmp_path, "resave", first.name, second)
    drive("resave", second, third)
    OGRE_14.drive(tmp_path, "resave", third.name, fourth)
    assert differences(first, fourth) == []


def test_the_example_scene_looks_as_it_does_through_ogres_loader(bindings, ogre_live, tmp_path):
    eye, look = "300,150,430", "0,60,0"
    ogre_live(COURTYARD, "-o", tmp_path / "ogre.png", "--eye", eye, "--look", look)
    drive("picture", COURTYARD, tmp_path / "live.png", eye, look)
    likeness = compare_pictures(tmp_path / "ogre.png", tmp_path / "live.png")
    assert likeness["gap"] <= 1 and likeness["edges"] > 0.99


def test_a_level_loads_and_saves_after_the_bindings_have_broken_zlib(bindings, tmp_path):
    """The example imports `Ogre.Bites` before anything that compresses."""
    (tmp_path / "room.bsp").write_bytes(level_bytes(room()))
    steps = """def show(manager):
    ogretool.live.load("room.bsp", top := manager.getRootSceneNode())
    for name in ("a.scene", "b.glb"):
        ogretool.live.save(top, name)
    ogretool.convert("room.bsp", "c.pk3")
    try:
        ogretool.live.save("a.scene", top)
    except TypeError as error:
        Path("said").write_text(str(error))
"""
    example = (EXAMPLES / "ogre-python/example.py").read_text()
    (tmp_path / "a.py").write_text(example.replace("# An engine with", f"{steps}# An engine with"))
    assert run_python("a.py", "show", folder=tmp_path).returncode == 0
    ogretool.convert(tmp_path / "room.bsp", tmp_path / "plain/room.scene")
    stored, packed = (folder / "room_lightmap.png" for folder in (tmp_path, tmp_path / "plain"))
    assert Image.open(stored).tobytes() == Image.open(packed).tobytes()
    assert ogretool.load(tmp_path / "c.pk3").root.shader_names == room().shader_names
    assert (tmp_path / "said").read_text() == "scene_node must be an Ogre.SceneNode, not str"


def test_the_example_program(bindings, tmp_path):
    for step in ("save", "show"):
        result = run_python(EXAMPLES / "ogre-python/example.py", step, folder=tmp_path)
        assert result.returncode == 0, result.stderr
    assert len(Image.open(tmp_path / "yard.png").getcolors(1 << 24)) > 1000
