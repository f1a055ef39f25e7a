"""Light baked into a scene, with no level made."""

import numpy as np
import pytest

import ogretool
from ogretool.formats.images import read_image
from ogretool.geometry.arrays import area_normals
from ogretool.model.material import Material, Pass, TextureUnit
from ogretool.model.material.appearance import appearance_of
from ogretool.model.material.srgb import shown
from ogretool.model.scene import Animation, Entity, Keyframe
from ogretool.operations.flatten import instances, parts_of
from tests.compiler.building import box, bundle_of, lamp, scene_of, thing
from tests.compiler.rooms import ground, material


def yard(power):
    crate = thing(box((0, 0, 0), (40, 30, 20)), material="grey", at=(0, 0, 300))
    crate.scale, crate.rotation = (-1, 2, 3), (0.8, 0, 0.6, 0)
    flag = thing(box((0, 0, 0), (9, 9, 9)), material="grey", at=(99, 0, 99))
    flag.animations.append(Animation("wave", 1, [Keyframe(), Keyframe(1, (0, 9, 0))]))
    nodes = [ground(), crate, flag, lamp(towards=(0, 0, -1), type="directional", power=power)]
    for node, name in zip(nodes, ("ground", "crate", "flag", "sun"), strict=True):
        node.name = node.objects[0].name = name
    return bundle_of(scene_of(*nodes), [material("grey")])


def parts(bundle):
    return {part.node.name: part for part in parts_of(instances(bundle))}


def shape(part):
    corners = part.positions[part.triangles]
    return np.array(
        [*corners.min(axis=(0, 1)), *corners.max(axis=(0, 1)), (area_normals(corners) * corners[:, 0]).sum()]
    )


@pytest.mark.parametrize(("suffix", "scale", "power"), [("scene", 1, 1.8), ("bscene", 1 / 32, 0.5), ("glb", 1, 0.5)])
def test_what_stands_still_gets_a_lightmap(tmp_path, suffix, scale, power):
    options = {"light": "full", "sky": 0, "light_quality": "draft", "scale": scale, "texel_size": 16 * scale}
    findings = ogretool.save(yard(power), tmp_path / f"lit.{suffix}", **options).findings
    assert "convert/lit-at-run-time" in [each.rule for each in findings]
    assert "convert/idle-flag" not in [each.rule for each in findings]
    lit = ogretool.load(tmp_path / f"lit.{suffix}")
    before, after = parts(yard(power)), parts(lit)
    assert shape(after["crate"]) == pytest.approx(
        shape(before["crate"]) * np.array([scale] * 6 + [scale**3]), rel=1e-3, abs=1e-3
    )
    assert appearance_of(lit.material(after["flag"].material)).lit

    floor, look = after["ground"], appearance_of(lit.material(after["ground"].material))
    atlas = read_image(lit.file(look.lightmap.images[0]))
    x, y = (floor.uvs[1][floor.positions[:, 0].argmax()] * atlas.shape[1::-1]).astype(int)
    twice = 2 if look.lightmap.colour.operation == "modulate_x2" else 1
    assert not look.lit
    assert atlas[y, x, 0] * look.colour[0] * twice == pytest.approx(shown(0.5 * power) * 255, abs=2)


def test_what_cannot_be_baked_is_said(tmp_path):
    unlit = bundle_of(scene_of(ground()), [Material("grey", [Pass([TextureUnit(["a.png"], scroll_speed=(1, 0))])])])
    with pytest.raises(ogretool.AssetError, match="no light to bake"):
        ogretool.save(unlit, tmp_path / "lit.scene", light="full")
    findings = ogretool.save(
        unlit, tmp_path / "lit.scene", light="full", sky=1, light_quality="draft", texel_size=64
    ).findings
    assert any("one still image" in each.message for each in findings)
    assert ogretool.load(tmp_path / "lit.scene").root.skies


def test_without_the_flag_a_scene_stays_as_it_is(tmp_path):
    ogretool.save(yard(1), tmp_path / "same.scene")
    same = ogretool.load(tmp_path / "same.scene")
    assert all(len(same.mesh(each.mesh).submeshes[0].vertices.uvs) < 2 for _, each in same.root.objects(Entity))
    assert not list(tmp_path.glob("*lightmap*"))
