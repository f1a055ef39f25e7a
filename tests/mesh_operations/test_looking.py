"""What `render`, `inspect` and `validate` show of levels of detail, and what OGRE does with them."""

import numpy as np
import pytest

import ogretool
from ogretool.inspection.mesh import summarise_mesh
from tests.mesh_operations.engines import drawn_at_each_level, level_shown_by_ogre_1_12
from tests.mesh_operations.shapes import converted, sheet, torus
from tests.render.looking import draw


def test_render_draws_the_level_that_is_asked_for(tmp_path):
    bundle = ogretool.load(converted(torus(24, 12), tmp_path, lod="50,10")[1].output)
    simplified = ogretool.load(ogretool.save(torus(24, 12), tmp_path / "half.mesh", simplify=50).output)
    view = {"eye": (0, -2, 3), "look": (0, 0, 0), "mode": "wireframe"}
    assert (draw(bundle, lod=1, **view) == draw(simplified, **view)).all()
    assert (draw(bundle, lod=1, **view) != draw(bundle, **view)).any()
    with pytest.raises(ogretool.JobError, match="no level 3: it has 2 levels of detail"):
        draw(bundle, lod=3)


def test_inspect_shows_cache_misses():
    assert summarise_mesh(sheet(1), None)["cache_misses"] == 2


def test_validate_notes_a_low_mesh_whose_edge_is_off(tmp_path):
    for name, cells in (("full", 8), ("low", 1)):
        ogretool.save(sheet(cells, lambda u, v: 0.25 * np.sin(np.pi * u) * v), tmp_path / f"{name}.mesh")
    (tmp_path / "a.terrain.csv").write_text("name,north,mesh,lod_mesh\na,,full.mesh,low.mesh\n")
    (finding,) = ogretool.validate(tmp_path / "a.terrain.csv").findings
    assert finding.rule == "terrain/lod-seam"
    assert "the north edge of 'low.mesh' is up to 0.25 off that of 'full.mesh'" in finding.message
    ogretool.convert(tmp_path / "a.terrain.csv", tmp_path / "b.terrain.csv", simplify=50)
    assert ogretool.validate(tmp_path / "b.terrain.csv").findings == ()


def test_ogre_switches_levels(tmp_path, ogre_live, probe):
    ring = torus()
    ring.submeshes[0].material = "BaseWhite"
    _, done = converted(ring, tmp_path, lod="50,25,10", optimize=True, tangents=True, edge_lists=True)
    assert drawn_at_each_level(done.output) == [[2304, 1152, 576, 230]]
    assert level_shown_by_ogre_1_12(done.output, 2, tmp_path) == 2
