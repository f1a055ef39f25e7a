import shutil

import numpy as np
import pytest
from PIL import Image

import ogretool
from ogretool.geometry.transform import about_axis
from ogretool.inspection.mesh import summarise_mesh
from ogretool.model.scene import Entity, Node, Plane, Scene
from tests.meshes.binary_files import little
from tests.meshes.engine import hashes, through_ogres_converter
from tests.meshes.samples import coloured_quad, everything, square
from tests.outside import read_table


def test_the_corpus_gives_its_counts_or_a_refusal_by_name(corpus):
    for row in read_table(corpus / "mesh/expected.tsv"):
        path = corpus / "mesh" / row["file"]
        if row["submeshes"] == "-":
            with pytest.raises(ogretool.AssetError, match=row["version"]):
                ogretool.load(path)
        else:
            counts = summarise_mesh(ogretool.load(path).root, None)["counts"]
            assert counts == {key: int(row[key]) for key in counts}, row["file"]


@pytest.mark.parametrize(
    "name", ["sphere-1.10.mesh", "cube-1.30.mesh", "Robot-1.40.mesh", "generated/cube-bigendian.mesh"]
)
def test_ogre_sees_the_same_data_after_a_rewrite(corpus, probe, tmp_path, name):
    ogretool.convert(corpus / "mesh" / name, tmp_path / "out.mesh", strict=True)
    assert hashes(probe("mesh", tmp_path / "out.mesh")) == hashes(probe("mesh", corpus / "mesh" / name))


def test_manual_object_gives_the_data_of_ogres_own(corpus, probe, tmp_path):
    ogretool.save(coloured_quad(), tmp_path / "quad.mesh")
    own = corpus / "mesh/generated/manual-quad-ogre14.mesh"
    assert hashes(probe("mesh", tmp_path / "quad.mesh")) == hashes(probe("mesh", own))


def plainly_named():
    mesh = everything()
    mesh.submeshes[1].material = "Glass"
    return mesh


@pytest.mark.parametrize("version", ["1.100", "1.8", "1.41", "1.40"])
def test_ogre_loads_every_feature_in_every_version(probe, tmp_path, version):
    (tmp_path / "rig.skeleton").write_bytes(little.rig())
    ogretool.save(plainly_named(), tmp_path / "all.mesh", mesh_version=version)
    seen = probe("mesh", tmp_path / "all.mesh")
    assert (seen["ok"], hashes(seen)[2]) == (True, ["rig.skeleton", 3, 1, 1])


@pytest.mark.skipif(not shutil.which("OgreXMLConverter"), reason="needs OgreXMLConverter: install ogre-1.12-tools")
def test_ogres_converter_reads_our_xml_as_we_do(probe, tmp_path):
    (tmp_path / "rig.skeleton").write_bytes(little.rig())
    for mesh in (plainly_named(), coloured_quad()):
        ogretool.save(mesh, tmp_path / "all.mesh.xml")
        ogretool.save(mesh, tmp_path / "all.mesh")
        theirs = through_ogres_converter(tmp_path / "all.mesh.xml", tmp_path)
        assert hashes(probe("mesh", theirs)) == hashes(probe("mesh", tmp_path / "all.mesh"))


def test_a_flattened_scene_is_the_geometry_that_ogre_draws(probe, tmp_path):
    plane = Plane(
        "p", material="BaseWhite", normal=(0, 3, 4), up=(1, 1, 0), distance=2, width=3, x_segments=3, y_segments=2
    )
    prefabs = [Entity(name, f"Prefab_{name}") for name in ("Cube", "Sphere", "Plane")]
    inner = Node("inner", (1, 2, 3), about_axis((1, 2, 3), 1), (1, 2, 0.5), [plane, Entity("e", square())])
    outer = Node("outer", (0, 5, 1), about_axis((0, 1, 0), 2), (0.02, 0.03, 0.01), prefabs)
    ogretool.save(
        Scene(Node(children=[outer, Node("holder", scale=(3, 1, 2), children=[inner])])), tmp_path / "a.scene"
    )
    ogretool.convert(tmp_path / "a.scene", tmp_path / "flat.mesh", strict=True)
    scene, mesh = probe("scene", tmp_path / "a.scene")["geometry"], probe("mesh", tmp_path / "flat.mesh")["geometry"]
    for key in ("triangles", "area", "signed_volume", "centroid"):
        assert mesh[key] == pytest.approx(scene[key], rel=1e-4)


def test_an_objs_texture_is_upright_in_ogre(probe, tmp_path):
    Image.fromarray(np.repeat(np.uint8([[[255, 0, 0]], [[0, 0, 255]]]), 16, axis=0)).save(tmp_path / "flag.png")
    (tmp_path / "a.mtl").write_text("newmtl flag\nKe 1 1 1\nmap_Kd flag.png")
    corners = "".join(f"v {x} {y} 0\nvt {x} {y}\n" for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)))
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{corners}usemtl flag\nf 1/1 2/2 3/3 4/4")
    ogretool.convert(tmp_path / "a.obj", tmp_path / "out/a.mesh", strict=True)
    seen = probe(
        "render", tmp_path / "out/a.mesh", "-o", tmp_path / "top.png", "--eye", ".5,.75,2", "--look", ".5,.75,0"
    )
    red, _, blue = seen["picture"]["centre_rgb"]
    assert red > 200 > 50 > blue
