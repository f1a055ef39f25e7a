import numpy as np
import pytest

import ogretool
from ogretool.core.findings import Report
from ogretool.formats.quake_map.parser import parse_map
from ogretool.model.level.records import Contents
from tests.level_to_scene.game import CRATE, crate, install
from tests.levels.building import START, Box, arch, room

IMAGE_SIZE = 4
TURNED = np.array([[0.03, 0.04, 0, 0.25], [0.08, -0.06, 0, 0.5]])
SKEWED = np.array([[0.03, 0.04, 0, 0.25], [0, -0.06, 0, 0.5]])


def written(folder, level, **options):
    result = ogretool.convert(install(folder, level), folder / "a.map", **options)
    return parse_map(result.output.read_bytes(), Report()), " | ".join(each.message for each in result.findings)


def projected(projection, points):
    return points @ projection[:, :3].T + projection[:, 3]


def crate_with(projection):
    level = room(crate())
    level.vertices["uv"] = projected(projection, level.vertices["position"])
    return level


@pytest.mark.parametrize(("form", "projection"), [("classic", TURNED), ("valve", SKEWED), ("primitives", SKEWED)])
def test_a_texture_lies_where_it_did(tmp_path, form, projection):
    (world, _), _ = written(tmp_path, crate_with(projection), map_form=form)
    brushwork = world.brushwork
    is_top = (brushwork.planes()[0][:, 2] == 1) & (brushwork.sides["shader"] == brushwork.shaders.index(CRATE))
    (top,) = brushwork.sides[is_top]
    uvs = projected(top["projection"], top["points"]) / (IMAGE_SIZE if top["in_pixels"] else 1)
    slip = uvs - projected(projection, top["points"])
    assert np.abs(slip - np.rint(slip[0])).max() < 0.02


def test_a_skew_that_the_classic_form_loses_is_said(tmp_path):
    assert "cannot skew" in written(tmp_path, crate_with(SKEWED))[1]


def test_a_door_stands_in_the_world_with_an_origin_brush(tmp_path):
    door = {"classname": "func_door", "model": "*1", "origin": "100 0 50"}
    entities, _ = written(tmp_path, room(entities=[START, door], models=[[Box((-8, -40, 0), (8, 40, 96))]]))
    keys, brushwork, _ = entities[2]
    assert keys.pairs == [("classname", "func_door")]
    assert brushwork.polygons().points.min(axis=0).tolist() == [92, -40, 42]
    assert "textures/common/origin" in brushwork.shaders


def test_a_patch_keeps_its_control_points(tmp_path):
    (patch,) = written(tmp_path, room(arch()))[0][0].brushwork.patches
    assert np.array_equal(patch.points[..., :3], arch().points)


def test_the_clip_of_a_model_gets_a_shader_that_a_map_can_name(tmp_path):
    level = room(crate("models/barrel", contents=Contents.PLAYERCLIP))
    assert "textures/common/clip" in written(tmp_path, level)[0][0].brushwork.shaders


def test_a_map_is_written_again_as_it_was(tmp_path):
    written(tmp_path, room(crate(), arch()), map_form="primitives")
    ogretool.convert(tmp_path / "a.map", tmp_path / "b.map")
    assert (tmp_path / "b.map").read_text() == (tmp_path / "a.map").read_text()
