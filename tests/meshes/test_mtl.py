"""The maps of an MTL beyond its colour, and the statements that are not read."""

import pytest

import ogretool
from ogretool.formats.images import read_image
from ogretool.model.mesh import Semantic
from tests.gltf.building import Written, messages, picture

IMAGES = {"wall": (200, 100, 50), "normals": (128, 128, 255), "heights": (90, 90, 90), "metal": (200, 200, 200)}
TRIANGLE = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n"


def obj_with(statements, folder):
    folder.mkdir(exist_ok=True)
    for name, colour in IMAGES.items():
        (folder / f"{name}.png").write_bytes(picture(colour))
    (folder / "a.mtl").write_text(f"newmtl m\n{statements}\n")
    (folder / "a.obj").write_text(TRIANGLE)
    return folder / "a.obj"


def only_material(bundle):
    return bundle.material(bundle.root.submeshes[0].material)


@pytest.mark.parametrize("keyword", ["norm", "map_Bump", "bump"])
def test_a_normal_map_goes_to_ogre_and_back(tmp_path, keyword):
    source = obj_with(f"map_Kd wall.png\n{keyword} -bm 1.0 normals.png\nmap_Ke metal.png", tmp_path)
    mesh = ogretool.convert(source, tmp_path / "ogre" / "b.mesh", strict=True).output
    assert ogretool.load(mesh).root.submeshes[0].vertices.floats(Semantic.TANGENT).tolist() == [[1, 0, 0, 1]] * 3
    done = ogretool.convert(mesh, tmp_path / "back" / "c.obj")
    assert messages(done) == "left out of the OBJ: 1 set of tangents"
    back = ogretool.load(done.output)
    pbr = only_material(back).pbr
    assert [back.file(each.image) for each in pbr.maps] == [picture(IMAGES[n]) for n in ("wall", "normals", "metal")]
    assert pbr.normal_map and pbr.emissive == (1, 1, 1)


def test_a_strength_that_is_no_number_is_refused_at_its_line(tmp_path):
    with pytest.raises(ogretool.AssetError, match=r"a\.mtl:2: -bm is nan"):
        ogretool.convert(obj_with("norm -bm nan normals.png", tmp_path), tmp_path / "ogre" / "b.mesh")


def test_a_bump_map_of_heights_is_no_normal_map(tmp_path):
    done = ogretool.convert(obj_with("map_Bump heights.png", tmp_path), tmp_path / "ogre" / "b.mesh")
    assert "map_bump of 'm'" in messages(done) and only_material(ogretool.load(done.output)).pbr is None


def test_roughness_and_metal_reach_gltf(tmp_path):
    source = obj_with("map_Pr heights.png\nmap_Pm metal.png\nPm 0.5\nnorm -bm 2 normals.png", tmp_path)
    written = Written(ogretool.load(source), tmp_path)
    surface = written.material["pbrMetallicRoughness"]
    assert read_image(written.image(surface["metallicRoughnessTexture"]))[0, 0, 1:3].tolist() == [90, 200]
    assert (surface["metallicFactor"], written.material["normalTexture"]["scale"]) == (0.5, 2)
    assert not written.result.findings


def test_what_blender_always_writes_is_no_warning(tmp_path):
    usual = "Ns 250\nKa 1 1 1\nKd 0.8 0.8 0.8\nKs 0.5 0.5 0.5\nKe 0 0 0\nNi 1.45\nd 1\nillum 2\nPs 0\nPc 0\nPcr 0.03"
    done = ogretool.convert(obj_with(usual, tmp_path), tmp_path / "ogre" / "b.mesh", strict=True)
    assert "ni of 'm'" in messages(done)


STATEMENTS = [
    "Ka 0.{} 0 0", "Kd 0.{} 0 0", "Ks 0.{} 0 0", "Ke 0.{} 0 0", "Ns {}", "Ns {}00", "d 0.{}", "Tr 0.{}", "Ni 1.{}",
    "Tf 0.{} 0 0", "illum {}", "sharpness {}", "Pr 0.{}", "Pm 0.{}", "Ps 0.{}", "Pc 0.{}", "aniso 0.{}",
    "map_Ks {}.png", "disp {}.png", "map_Kd -o 0.{} wall.png", "map_Kd -mm 0 {} wall.png", "norm -bm {} wall.png",
]  # fmt: skip


@pytest.mark.parametrize("statement", STATEMENTS)
def test_any_change_is_seen_and_is_kept_or_reported(tmp_path, cli, statement):
    sources = [obj_with(statement.format(digit), tmp_path / digit) for digit in "34"]
    assert cli("diff", *sources).exit_code == 1
    first, second = (ogretool.convert(each, each.parent / "out" / "b.mesh") for each in sources)
    assert first.findings or [path.read_bytes() for path in first.files] != [path.read_bytes() for path in second.files]
