"""What converting does to a scene: its options, its meshes, and the changes that OGRE needs."""

import math
import shutil

import pytest
from pytest import approx

from ogretool.core.errors import AssetError
from ogretool.geometry.transform import FORWARD, rotate
from ogretool.jobs.convert import convert, load, save
from ogretool.model.scene import Camera, Entity, Light, Node, Scene, SkyBox, SkyPlane, Target, Unknown
from tests.outside import EXAMPLES
from tests.scenes.helpers import DATA, document, meaning, objects, on_node, placed, read, triangles

EVERYTHING = DATA / "everything.scene"
VERTICES = '<vertex position="0 0 0"/><vertex position="1 0 0"/><vertex position="0 1 0"/>'


def converted(tmp_path, source, name="out.scene", **options):
    """The scene that was written, and the rules of the warnings."""
    if isinstance(source, str):
        (tmp_path / "in.scene").write_text(source)
        source = tmp_path / "in.scene"
    result = (save if isinstance(source, Scene) else convert)(source, tmp_path / name, **options)
    return load(tmp_path / name).root, [each.rule for each in result.findings if each.severity != "note"]


def test_scale_gives_the_right_world_size(tmp_path):
    before, (after, warnings) = load(EVERYTHING).root, converted(tmp_path, EVERYTHING, "a.bscene", scale=4)
    for (_, old), (_, new) in list(zip(before.placed_nodes(), after.placed_nodes(), strict=True))[1:]:
        assert (*new.position, *new.scale) == approx([4 * each for each in (*old.position, *old.scale)])
        assert new.rotation == old.rotation
    lamp, eye = placed(after, "lamp")[0], placed(after, "eye")[0]
    assert (lamp.range, lamp.constant, lamp.linear, lamp.quadratic) == (160, 0.5, 0.25 / 4, 0.125 / 16)
    assert (eye.near, eye.far, eye.ortho_height, placed(after, "panel")[0].source_size) == (2, 0, 24, (8, 4))
    assert (after.fog.start, after.fog.end, after.fog.density) == approx((4, 360, 0.005))
    assert ([sky.distance for sky in after.skies], after.skies[2].scale) == ([40, 20, 28], 32)
    assert after.root.children[0].animations[0].keyframes[1].position == (0, 12, 0)
    assert after.root.children[1].track_target.position == (0, 4, 0)
    assert warnings[-1] == "convert/loss"  # the particles


@pytest.mark.parametrize("top", ["", '<position x="0" y="1" z="0"/><scale x="1" y="2" z="3"/>'])
@pytest.mark.parametrize("space", ["parent", "world"])
def test_a_z_up_scene_is_stood_upright(tmp_path, top, space):
    look = f'<lookTarget relativeTo="{space}"><position x="1" y="9" z="3"/></lookTarget>'
    nodes = f'{top}<node><position x="1" y="2" z="3"/>{look}<camera name="c"/></node>'
    text = document(nodes, "<terrain/>", 'upAxis="z" unitsPerMeter="100" unitType="cm"')
    x, y, z = placed(read(text), "c")[1]
    scene, warnings = converted(tmp_path, text, up_axis="z", scale=0.01)
    assert placed(scene, "c")[1:] == (approx((x / 100, z / 100, -y / 100)), approx((0, 0, -1), abs=1e-6))
    assert scene.extension.attributes == {"upAxis": "y", "unitsPerMeter": "1"}
    assert warnings == ["convert/loss"]  # the terrain


def test_the_roots_objects_and_the_skies_turn_too(tmp_path):
    skies = [SkyBox("b", rotation=(math.sqrt(0.5), math.sqrt(0.5), 0, 0)), SkyPlane("p", normal=(0, 0, -1))]
    scene, _ = converted(tmp_path, Scene(Node(objects=[Light("l", "directional")]), skies=skies), up_axis="z")
    assert placed(scene, "l")[2] == approx((0, -1, 0), abs=1e-6)
    assert (scene.skies[0].rotation, scene.skies[1].normal) == (approx((1, 0, 0, 0), abs=1e-6), (0, -1, 0))


def test_a_prefix_goes_on_every_name_and_reference(tmp_path):
    source = load(EVERYTHING).root
    source.root.children[0].user_data |= {"terrain.north": "eye", "terrain.east": "-", "terrain.lod_mesh": "m"}
    unchanged = source.copy()
    scene, _ = converted(tmp_path, source, prefix="two/")
    crate, eye, unnamed = scene.root.children
    assert (crate.name, unnamed.name, eye.look_target.node, eye.track_target.node) == (
        "two/crate",
        "",
        "two/crate",
        "two/lamp",
    )
    assert all(each.name.startswith("two/") for node in scene.nodes() for each in node.named_parts)
    assert [crate.user_data[f"terrain.{key}"] for key in ("north", "east", "lod_mesh")] == ["two/eye", "-", "m"]
    assert source == unchanged


@pytest.mark.parametrize("name", ["a.scene", "a.bscene"])
def test_a_scene_made_in_code_is_made_fit_for_ogre(tmp_path, name):
    root = Node(objects=[Camera(near=0)], children=[Node("a", objects=[Light()]), Node("a")])
    scene, warnings = converted(tmp_path, Scene(root), name)
    assert [node.name for node in scene.nodes() if node.name] == ["a", "a_2"]
    assert [each.name for each in objects(scene)] == ["camera", "a_light"]
    assert (objects(scene)[0].near > 0, warnings) == (True, ["scene/camera-clipping"])
    assert root.objects == [Camera(near=0)]


def test_targets_are_put_before_their_nodes(tmp_path):
    branch = Node("branch", children=[Node("eye", track_target=Target("goal"))])
    scene, warnings = converted(tmp_path, Scene(Node(children=[branch, Node("other"), Node("goal")])))
    assert ([node.name for node in scene.root.children], warnings) == (["goal", "branch", "other"], [])


def test_targets_that_cannot_come_first(tmp_path):
    child = '<node name="child"><position x="5" y="0" z="0"/></node>'
    text = document(
        '<node name="a"><trackTarget nodeName="b"/></node><node name="b"><trackTarget nodeName="a"/></node>'
        f'<node name="c"><lookTarget nodeName="child"/>{child}</node><node name="d"><lookTarget nodeName="no"/></node>'
    )
    scene, warnings = converted(tmp_path, text)
    assert warnings == ["scene/late-target", "convert/loss", "scene/missing-target"]
    assert scene.root.children[2].look_target is None
    assert rotate(scene.root.children[2].rotation, FORWARD) == approx((1, 0, 0), abs=1e-6)


def entity_with(materials, name="e", attributes=""):
    listed = "".join(f'<subentity index="{index}" materialName="{each}"/>' for index, each in materials.items())
    return f'<entity name="{name}" meshFile="m.mesh" {attributes}><subentities>{listed}</subentities></entity>'


@pytest.mark.parametrize(
    ("materials", "has_mesh", "material", "variant", "warnings"),
    [
        ({0: "X", 1: "X"}, False, "X", None, []),
        ({0: "X", 1: "X"}, True, "X", None, []),
        ({0: "A", 1: "B"}, True, None, None, []),
        ({0: "A"}, True, None, None, []),
        ({0: "X"}, True, None, ["X", "B"], []),
        ({0: "X", 1: "Y"}, True, None, ["X", "Y"], []),
        ({0: "X", 1: "Y"}, False, None, None, ["scene/submesh-materials"]),
        ({1: "X"}, False, None, None, ["scene/submesh-materials"]),
    ],
)
def test_submesh_materials_reach_the_screen(tmp_path, materials, has_mesh, material, variant, warnings):
    if has_mesh:
        save(triangles("A", "B"), tmp_path / "m.mesh")
    text = on_node(entity_with(materials) + entity_with(materials, "twin"))
    scene, found = converted(tmp_path, text)
    assert (found, meaning(scene)) == (warnings, read(text))
    assert {(each.mesh, each.material) for each in objects(scene)} == {
        ("out_m.mesh" if variant else "m.mesh", material)
    }
    if variant:
        assert [each.material for each in load(tmp_path / "out_m.mesh").root.submeshes] == variant
    for folder in (tmp_path, tmp_path / "elsewhere"):
        assert convert(tmp_path / "out.scene", folder / "again.scene").files == (folder / "again.scene",)
        assert (folder / "again.scene").read_bytes() == (tmp_path / "out.scene").read_bytes()


def test_a_damaged_mesh_counts_as_not_at_hand(tmp_path):
    (tmp_path / "m.mesh").write_bytes(b"junk")
    assert converted(tmp_path, on_node(entity_with({0: "X", 1: "Y"})))[1] == ["scene/submesh-materials"]


def test_lost_comments_are_counted(tmp_path):
    (tmp_path / "a.scene").write_text("<!-- exporter: mine -->" + on_node("<!-- one --><!-- two -->"))
    (note,) = convert(tmp_path / "a.scene", tmp_path / "b.scene", strict=True).findings
    assert (note.rule, note.message[-1]) == ("convert/comments", "2")


def test_an_entitys_material_goes_into_the_variant(tmp_path):
    save(triangles("A", "B"), tmp_path / "m.mesh")
    scene, _ = converted(tmp_path, on_node(entity_with({1: "Y"}, attributes='material="X"')))
    assert objects(scene)[0].material is None
    assert [each.material for each in load(tmp_path / "out_m.mesh").root.submeshes] == ["X", "Y"]


def manual_object(inside, section=""):
    return on_node(
        f'<manualObject name="ramp" castShadows="false" id="4"><section {section}>{inside}</section></manualObject>'
    )


@pytest.mark.parametrize("name", ["out.scene", "out.bscene"])
def test_a_manual_object_becomes_a_mesh_and_an_entity(tmp_path, name):
    first = '<vertex position="1, 1, 0" normal="0 0 1" colour="1 0 0" uv="0 1" uv1="0,5 1"/>'
    indices = '<quad indices="0 1 2 3"/><triangle indices="0 1 2"/><index values="3 2 1"/>'
    scene, _ = converted(tmp_path, manual_object(first + VERTICES + indices, 'material="Stone"'), name)
    (entity,) = objects(scene)
    assert (entity.name, entity.mesh, entity.cast_shadows) == ("ramp", "out_ramp.mesh", False)
    assert entity.extension.attributes == {"id": "4"}
    (submesh,) = load(tmp_path / entity.mesh).root.submeshes
    assert (submesh.material, submesh.indices.tolist()) == ("Stone", [0, 1, 2, 2, 3, 0, 0, 1, 2, 3, 2, 1])
    assert [uv[3].tolist() for uv in submesh.vertices.uvs] == [[0, 1], [0.5, 1]]
    assert submesh.vertices.colours[3].tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(("inside", "choice"), [(VERTICES, "placeholder"), ("", "mesh")])
def test_a_placeholder(tmp_path, inside, choice):
    scene, warnings = converted(tmp_path, manual_object(inside), "out.bscene", manual_objects=choice)
    assert [(type(each), each.name, each.type) for each in objects(scene)] == [(Unknown, "ramp", "ManualObject")]
    assert (warnings, list(tmp_path.glob("*.mesh"))) == (["convert/loss"], [])


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        ('\n<vertex position="0 0 0" normal="0 1 0"/>', ":3: manual object 'ramp', section 0 .*, vertex 3: a normal"),
        ('<triangle indices="0 1 7"/>', "section 0 .*vertex 7: index 2 is out of range"),
        ('<index values="0 1"/>', "partial triangle"),
        ('\n<triangle indices="0 1 x"/>', ":3: .*whole numbers"),
        ('\n<vertex position="0 nan 0"/>', ":3: .*not a finite number"),
    ],
)
def test_a_faulty_manual_object(inside, cause):
    with pytest.raises(AssetError, match=cause):
        read(manual_object(VERTICES + inside))


def test_a_mesh_made_in_memory_is_saved_once(tmp_path):
    mesh = triangles("A")
    source = Scene(Node(children=[Node("n", objects=[Entity("a", mesh), Entity("b", mesh)])]))
    scene, _ = converted(tmp_path, source, "out.bscene")
    assert [each.mesh for each in objects(scene)] == [path.name for path in tmp_path.glob("*.mesh")] * 2
    assert objects(source)[0].mesh is mesh


@pytest.mark.parametrize(("name", "bundled"), [(r"C:\My Game\a.mesh", "a.mesh"), (r".\props\a.mesh", "props/a.mesh")])
def test_a_bundled_mesh_is_named_as_it_is_copied(tmp_path, name, bundled):
    (tmp_path / "props").mkdir()
    shutil.copy(EXAMPLES / "courtyard" / "courtyard_crate.mesh", tmp_path / "props" / "a.mesh")
    source = f'<scene formatVersion="1.1"><nodes><node><entity name="e" meshFile="{name}"/></node></nodes></scene>'
    scene, warnings = converted(tmp_path, source, "out/a.scene", bundle=True)
    assert [entity.mesh for _, entity in scene.objects(Entity)] == [bundled]
    assert ((tmp_path / "out" / bundled).exists(), "convert/outside-name" in warnings) == (True, False)


def test_the_only_scene_of_a_zip_is_read_with_its_meshes(tmp_path):
    archive = shutil.make_archive(tmp_path / "yard", "zip", EXAMPLES, "courtyard")
    result = convert(archive, tmp_path / "out" / "a.scene", bundle=True)
    assert "courtyard_crate.mesh" in [path.name for path in result.files]
    assert [each.rule for each in result.findings if each.severity != "note"] == []


def test_an_image_named_like_a_scene_is_called_binary(tmp_path):
    shutil.copy(EXAMPLES / "courtyard" / "courtyard_sky.png", tmp_path / "a.scene")
    with pytest.raises(AssetError, match="byte 0: this is not XML, but binary data"):
        load(tmp_path / "a.scene")
