import numpy as np
import pytest

import ogretool
from tests.terrain.worlds import changed, grid, table


@pytest.fixture
def tile(tmp_path):
    def write(name, cells=4, height=lambda x, z: 0, skirt=False, east=0):
        made = ogretool.ManualObject()
        made.begin()
        for row, z in enumerate(np.linspace(-50, 50, cells + 1).tolist()):
            for column, x in enumerate(np.linspace(-50, 50, cells + 1).tolist()):
                made.position(x + east, height(x, z), z)
                if row and column:
                    corner = row * (cells + 1) + column
                    made.quad(corner - cells - 2, corner - 1, corner, corner - cells - 1)
        if skirt:
            made.position(-50, -30, 10)
            made.triangle(0, (cells + 1) ** 2, cells * (cells + 1))
        made.end()
        ogretool.save(made.convert_to_mesh(), tmp_path / f"{name}.mesh")

    write("flat")
    return write


@pytest.fixture
def check(write, findings, tile):
    """The findings of a flat world in which the middle block differs."""

    def run(*flags, **cells):
        rows = {name: row | {"mesh": "flat.mesh", "lod_mesh": ""} for name, row in grid(3, 3).items()}
        found = findings(write(table(changed(rows, "b1_1", **cells))), *flags)
        assert {each["where"] for each in found} <= {"block b1_1"}
        return {each["rule"]: each["message"] for each in found}

    return run


def test_a_seam_has_its_largest_gap_and_place(check, tile):
    tile("bent", height=lambda x, z: {(-50, 25): 2, (-50, 0): 1}.get((x, z), 0))
    message = check(mesh="bent.mesh")["terrain/seam"]
    assert "west edge is up to 2 higher than that of 'b0_1', at (50, 0, 125); 2 of 5" in message
    assert check("--seam-tolerance", "2", mesh="bent.mesh") == {}


def test_a_sunken_block_is_one_seam(check):
    assert "3 lower" in check(y=-3)["terrain/seam"]


def test_skirts_and_inner_hills_are_no_seam(check, tile):
    tile("hill", height=lambda x, z: 9 * (abs(x) < 50 and abs(z) < 50) + 5, skirt=True)
    assert check(mesh="hill.mesh", y=-5) == {}


def test_resolutions_and_low_detail_meshes(check, tile, write):
    tile("fine", cells=8)
    tile("coarse", cells=1)
    assert check(mesh="fine.mesh").keys() == {"terrain/resolution-mismatch"}
    assert check(lod_mesh="coarse.mesh") == {}
    assert check(lod_mesh="fine.mesh").keys() == {"terrain/heavier-lod-mesh"}
    assert check(lod_mesh="gone.mesh").keys() == {"terrain/missing-lod-mesh"}
    write(b"junk", "bad.mesh")
    assert "cannot be read" in check(mesh="bad.mesh")["terrain/missing-mesh"]


def test_meshes_that_are_all_elsewhere_are_one_finding(write, findings):
    (finding,) = findings(write(table({name: row | {"mesh": f"{name}.mesh"} for name, row in grid(3, 3).items()})))
    assert "none of the 9 meshes" in finding["message"]


def test_a_turned_node_turns_its_edges(tile, tmp_path, findings):
    tile("slope", height=lambda x, z: (x + 50) / 10)
    for rotation, rules in (((1, 0, 0, 0), []), ((0, 0, 1, 0), ["terrain/seam"])):
        west = ogretool.Node("a", objects=[ogretool.Entity("a", "flat.mesh")], user_data={"terrain.east": "b"})
        slope = ogretool.Entity("b", "slope.mesh")
        east = ogretool.Node("b", (100, 0, 0), rotation, objects=[slope], user_data={"terrain.west": "a"})
        ogretool.save(ogretool.Scene(ogretool.Node(children=[west, east])), tmp_path / "w.scene")
        assert [each["rule"] for each in findings(tmp_path / "w.scene", "--select", "terrain")] == rules


@pytest.mark.parametrize(("mesh", "x"), [("flat.mesh", 100), ("placed.mesh", 0)])
def test_meshes_give_the_size_of_blocks_or_hold_the_placing(tile, write, tmp_path, findings, mesh, x):
    tile("placed", east=100)
    path = write(f"name,east,west,mesh\na,b,,flat.mesh\nb,,a,{mesh}\n")
    assert findings(path) == []
    ogretool.convert(path, tmp_path / "w.scene")
    assert ogretool.load(tmp_path / "w.scene").root.root.children[1].position == (x, 0, 0)
