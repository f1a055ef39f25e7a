"""What each exporter means by its files."""

import math

import pytest
from pytest import approx

from ogretool.core.errors import AssetError, JobError
from ogretool.model.scene import Billboard, Entity, Fog, SkyBox, SkyDome
from tests.scenes.helpers import (
    BLENDER2OGRE,
    EASY_OGRE,
    MAYA,
    OGITOR,
    OGREMAX,
    animation,
    document,
    on_node,
    placed,
    read,
    read_node,
    read_with_findings,
    write,
)

HALF = math.sqrt(0.5)
QUARTER_ABOUT_X = f'<rotation qw="{HALF}" qx="{HALF}" qy="0" qz="0"/>'
SUN = '<light name="it" type="directional">{}</light>'


def near(value):
    return approx(value, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "producer"),
    [
        (document(), "ogre"),
        (document(root=OGREMAX), "ogremax"),
        (document(root='author="OgreMax Scene Exporter"'), "ogremax"),
        (document(root=EASY_OGRE), "easy-ogre-exporter"),
        (document(root=MAYA), "lfa-maya"),
        (document(root=OGITOR), "ogitor"),
        (document(root=BLENDER2OGRE), "blender2ogre"),
        ("<!-- exporter: blender2ogre 0.8 -->" + document(), "blender2ogre"),
        ("<scene><nodes><node><game><sensors/><actuators/></game></node></nodes></scene>", "blender2ogre"),
        ("<!-- exporter: Plugin_DotScene 14.5.2 -->" + document(), "ogre-exporter"),
        ('<scene formatVersion="1.0.0"><nodes><position x="1.000000"/></nodes></scene>', "blender24"),
        ('<scene formatVersion="1.0.0"><userData><property type="INT" data="1"/></userData></scene>', "jmonkeyengine"),
    ],
)
def test_the_producer_is_detected(text, producer):
    assert read(text).producer == producer
    assert read(text, dialect="Ogitor").producer == "ogitor"


def test_an_unknown_dialect_gets_a_suggestion():
    with pytest.raises(JobError, match="did you mean 'ogremax'"):
        read(document(), dialect="ogremacs")


def test_another_root_element_is_refused():
    with pytest.raises(AssetError, match="<level>, not <scene>"):
        read("<level/>")


@pytest.mark.parametrize(
    ("dialect", "attributes", "rotation"),
    [
        ("ogre", f'qz="0" qy="{HALF}" qx="0" qw="{HALF}"', (HALF, 0, HALF, 0)),
        ("ogre", f'x="0" y="{HALF}" z="0" w="{HALF}"', (HALF, 0, HALF, 0)),
        ("ogre", 'qw="2" qx="0" qy="2" qz="0"', (HALF, 0, HALF, 0)),
        ("ogre", 'qw="0" qx="0" qy="0" qz="0"', (1, 0, 0, 0)),
        ("ogre", 'qx="1" qy="0" qz="0"', (1, 0, 0, 0)),
        ("ogre", 'axisX="0" axisY="5" axisZ="0" angle="1.5707963"', (HALF, 0, HALF, 0)),
        ("ogre", 'axisY="1" angle="1.5707963"', (HALF, 0, HALF, 0)),
        ("ogremax", 'axisX="0" axisY="1" axisZ="0" angle="1.5707963"', (HALF, 0, HALF, 0)),
        ("ogitor", 'axisX="0" axisY="1" axisZ="0" angle="90"', (HALF, 0, HALF, 0)),
        ("ogre-1.12", 'axisX="0" axisY="1" axisZ="0" angle="90"', (HALF, 0, HALF, 0)),
        ("ogre", 'angleX="90" angleY="90" angleZ="0"', (0.5, 0.5, 0.5, 0.5)),
        ("ogre", 'angleY="90"', (HALF, 0, HALF, 0)),
        ("ogremax", 'angleX="1.5707963" angleY="1.5707963"', (0.5, 0.5, 0.5, 0.5)),
        ("ogremax", 'angleX="1.5707963" angleY="1.5707963" order="YXZ"', (0.5, 0.5, 0.5, -0.5)),
        ("ogremax", 'angleX="1.5707963" order="xx"', (HALF, HALF, 0, 0)),
        ("jmonkeyengine", 'angleX="0" angleY="1.5707963" angleZ="0"', (HALF, 0, HALF, 0)),
    ],
)
@pytest.mark.parametrize("tag", ["rotation", "quaternion"])
def test_rotations(dialect, attributes, rotation, tag):
    node = read_node(f"<{tag} {attributes}/>", dialect=dialect)
    assert (node.rotation, node.extension) == (near(rotation), None)


def test_numbers():
    node = read_node('<position x="1,5" y="1.5e-008" z="-0"/><scale x="-2"/>')
    assert (node.position, node.scale) == (near((1.5, 0, 0)), (-2, 0, 0))


@pytest.mark.parametrize("text", ["1.#QNAN", "-1.#IND", "nan", "inf", "1e39", "2x"])
def test_a_bad_number_is_an_error_with_its_line(text):
    with pytest.raises(AssetError, match=":3: node 'n': y=") as caught:
        read(on_node(f'\n<position x="0" y="{text}" z="0"/>'))
    assert caught.value.rule == "scene/bad-number"


@pytest.mark.parametrize(
    ("root", "dialect", "light", "camera"),
    [
        ("", None, (0, 1, 0), (0, 1, 0)),
        (OGREMAX, None, (0, -1, 0), (0, 1, 0)),
        (EASY_OGRE, None, (0, -1, 0), (0, 1, 0)),
        (MAYA, None, (0, -1, 0), (0, 1, 0)),
        (BLENDER2OGRE, None, (0, 1, 0), (0, 1, 0)),
        (BLENDER2OGRE, "blender2ogre-z-up", (0, 1, 0), (0, 1, 0)),
        (BLENDER2OGRE, "blender2ogre-y-up", (0, 0, -1), (0, 0, -1)),
    ],
)
def test_which_way_things_face_and_that_it_is_corrected_once(root, dialect, light, camera):
    scene = read(on_node(QUARTER_ABOUT_X + SUN.format("") + '<camera name="eye"/>', root), dialect=dialect)
    assert scene.root.children[0].rotation == near((HALF, HALF, 0, 0))
    for each in (scene, read(write(scene)), read(write(scene), dialect=dialect or scene.producer)):
        assert (placed(each, "it")[2], placed(each, "eye")[2]) == (near(light), near(camera))


def test_the_axis_swap_can_be_settled_after_a_rewrite():
    scene, findings = read_with_findings(on_node(SUN.format(""), BLENDER2OGRE))
    assert "--dialect blender2ogre-y-up" in findings[0].message
    assert placed(read(write(scene), dialect="blender2ogre-y-up"), "it")[2] == near((0, -1, 0))


@pytest.mark.parametrize(
    ("root", "inside", "position", "direction"),
    [
        (OGITOR, '<directionVector x="0" y="0" z="2"/>', (1, 2, 3), (0, -1, 0)),
        (OGREMAX, '<normal x="1" y="0" z="0"/>', (1, 2, 3), (1, 0, 0)),
        (OGREMAX, QUARTER_ABOUT_X, (1, 2, 3), (0, 0, -1)),
        (OGREMAX, '<position x="1" y="2" z="3"/>', (2, -1, 5), (0, -1, 0)),
        (BLENDER2OGRE, '<direction x="0" y="1" z="0"/>', (1, 2, 3), (0, 1, 0)),
        (BLENDER2OGRE, '<direction x="0" y="0" z="-1"/>', (1, 2, 3), (0, 0, -1)),
        (BLENDER2OGRE, '<position x="9" y="9" z="9"/>', (1, 2, 3), (0, 1, 0)),
        (OGITOR, '<position x="1" y="2" z="3"/>' + QUARTER_ABOUT_X, (1, 2, 3), (0, 1, 0)),
        ("", '<position x="1" y="0" z="0"/>', (2, 2, 3), (0, 1, 0)),
        (OGREMAX, '<lookTarget relativeTo="world"><position x="9" y="2" z="3"/></lookTarget>', (1, 2, 3), (1, 0, 0)),
    ],
)
def test_a_pose_inside_a_light(root, inside, position, direction):
    scene = read(on_node('<position x="1" y="2" z="3"/>' + QUARTER_ABOUT_X + SUN.format(inside), root))
    assert placed(scene, "it")[1:] == (near(position), near(direction))


def test_loose_objects_get_nodes():
    loose = (
        '<light name="a"><position x="1" y="2" z="3"/></light><light name="b"/>'
        f'<environment><camera name="c">{QUARTER_ABOUT_X}</camera></environment>'
        '<lights><light name="d" type="spot"><direction x="1" y="0" z="0"/></light></lights>'
    )
    scene = read(document('<node name="a"/><entity name="e" meshFile="m.mesh"/>', loose))
    assert sorted(node.name for node in scene.root.children) == ["a", "a_node", "b", "c", "d", "e"]
    assert placed(scene, "a")[1] == (1, 2, 3)
    assert (placed(scene, "c")[2], placed(scene, "d")[2]) == (near((0, 1, 0)), near((1, 0, 0)))
    assert scene.extension is None


@pytest.mark.parametrize(
    ("dialect", "element", "degrees"),
    [
        ("ogre", '<lightRange inner="0.5235988" outer="1.0471976"/>', (30, 60)),
        ("ogre", '<lightRange inner="30" outer="60"/>', (30, 60)),
        ("ogitor", '<lightRange inner="1" outer="2"/>', (1, 2)),
        ("ogre-exporter", '<lightRange inner="1" outer="2"/>', (1, 2)),
        ("blender2ogre", '<spotLightRange inner="0.5235988" outer="1.0471976"/>', (30, 60)),
    ],
)
def test_cones(dialect, element, degrees):
    light = read_node(f'<light name="l" type="spot">{element}</light>', dialect=dialect).objects[0]
    assert (light.inner_angle, light.outer_angle) == near(tuple(map(math.radians, degrees)))


@pytest.mark.parametrize(
    ("word", "kind"),
    [
        ("radPoint", "point"),
        ("sun", "directional"),
        ("spotLight", "spot"),
        ("Spot", "spot"),
        ("rect", "rect"),
        ("x", "point"),
    ],
)
def test_light_types(word, kind):
    assert read_node(f'<light name="l" type="{word}"/>').objects[0].type == kind


def test_jmonkeyengines_omni_is_the_ambient_light():
    scene = read(on_node('<light type="omni"><colourDiffuse r="1" g="0" b="0"/></light>'), dialect="jmonkeyengine")
    assert (scene.ambient, scene.root.children[0].objects[0].visible) == ((1, 0, 0, 1), False)


def test_old_spellings_in_a_light():
    inside = '<colorDiffuse r="2" g="0" b="0"/><lightAttenuation range="9" constant="1" linear="0" quadric="3"/>'
    light = read_node(f'<light name="l" power="4" shadow="False">{inside}</light>').objects[0]
    assert (light.diffuse, light.quadratic, light.power, light.cast_shadows) == ((2, 0, 0, 1), 3, 4, False)


@pytest.mark.parametrize(
    ("dialect", "fov", "radians"), [("ogre", 1, 1), ("ogre", 90, math.pi / 2), ("blender24", 3, math.pi / 60)]
)
def test_fields_of_view(dialect, fov, radians):
    assert read_node(f'<camera name="c" fov="{fov}"/>', dialect=dialect).objects[0].fov_y == near(radians)


@pytest.mark.parametrize(
    ("attributes", "height", "aspect"),
    [
        ('projectionType="parallel" orthoScale="8"', 6, 4 / 3),
        ('projectionType="orthographic" orthoWidth="8" orthoHeight="2"', 2, 4),
    ],
)
def test_orthographic_cameras(attributes, height, aspect):
    camera = read_node(f'<camera {attributes}><clipping nearPlaneDist="2" farPlaneDist="7"/></camera>').objects[0]
    assert (camera.projection, camera.near, camera.far) == ("orthographic", 2, 7)
    assert (camera.ortho_height, camera.aspect) == near((height, aspect))


@pytest.mark.parametrize(
    ("root", "clipping", "unit"),
    [(BLENDER2OGRE, '<clipping far="100"/>', 1), (OGREMAX, '<clipping far="100"/>', 100), (OGREMAX, "", 1)],
)
def test_the_dtds_fog(root, clipping, unit):
    fog = '<fog mode="3" expDensity="0.5" linearStart="0.25" linearEnd="0.75"><colourDiffuse r="1" g="0" b="0"/></fog>'
    scene = read(document(rest=f"<environment>{fog}{clipping}</environment>", root=root))
    assert scene.fog == Fog("linear", (1, 0, 0, 1), 0.5, 0.25 * unit, 0.75 * unit)


def test_skies_are_on_unless_switched_off():
    scene = read(
        document(rest='<environment><skyDome material="D"/><skyBox material="B" active="false"/></environment>')
    )
    assert scene.skies == [SkyBox("B", active=False), SkyDome("D")]


@pytest.mark.parametrize(
    ("element", "expected"),
    [
        ('<entity name="e" meshFile="m" materialFile="M" static="false"/>', Entity("e", "m", "M")),
        (
            '<entity name="e" meshFile="m"><subentity index="1" materialName="M"/></entity>',
            Entity("e", "m", None, {1: "M"}),
        ),
        ('<item name="e" meshFile="m"><subitem index="0" datablockName="M"/></item>', Entity("e", "m", None, {0: "M"})),
    ],
)
def test_entities(element, expected):
    assert read_node(element).objects == [expected]


@pytest.mark.parametrize("index", ["-1", "0.5"])
def test_an_index_is_a_whole_number(index):
    with pytest.raises(AssetError, match="whole number"):
        read_node(f'<entity><subentity index="{index}"/></entity>')


def test_a_games_own_item_is_no_entity():
    node = read_node('<item kind="key"/>')
    assert (node.objects, node.extension.children[0].attributes) == ([], {"kind": "key"})


def test_a_plane_gets_the_dtds_defaults():
    plane = read_node(
        '<plane name="p" width="1" height="1" normals="false"><normal x="0" y="0" z="1"/></plane>'
    ).objects[0]
    assert (plane.x_segments, plane.uv_sets, plane.u_tile, plane.has_normals, plane.up) == (1, 1, 1, False, (0, 1, 0))


@pytest.mark.parametrize(
    "billboard",
    [
        'rotation="1.5707964">',
        '><rotation angle="1.5707964"/>',
        f'><rotation qw="{HALF}" qx="0" qy="0" qz="{HALF}"/>',
    ],
)
def test_a_billboards_rotation(billboard):
    found = read_node(f'<billboardSet height="4"><billboard width="3" {billboard}</billboard></billboardSet>').objects[
        0
    ]
    assert found.billboards == [Billboard(rotation=near(math.pi / 2), size=(3, 4))]


def test_user_data_forms():
    node = read_node(
        """<user_data name="old" type="&lt;class 'float'>" value="1.5"/>
        <userData>free text
          <property name="b" type="BOOL" data="1"/><property name="i" type="int" data="1"/>
          <property name="i" type="INT" data="2"/><property name="s" type="STRING" data="3"/>
          <property name="n" type="4" data="5"/><property name="bad" type="float" data="much"/>
        </userData>"""
    )
    assert node.user_data == {"old": 1.5, "b": True, "i": 2, "s": "3", "n": "5", "bad": "much"}
    assert node.extension.find("userData").text.strip() == "free text"
    assert (node.line_of("s"), node.line_of("absent")) == (5, 2)


@pytest.mark.parametrize(
    ("root", "tag", "position", "rotation", "scale"),
    [
        ("", "position", (5, 0, 0), (0, 1, 0, 0), (6, 6, 6)),
        (BLENDER2OGRE, "translation", (5, 0, 0), (0, 1, 0, 0), (6, 6, 6)),
        (OGREMAX, "translation", (4, 0, 0), (HALF, HALF, 0, 0), (3, 2, 6)),
        (EASY_OGRE, "position", (4, 0, 0), (HALF, HALF, 0, 0), (3, 2, 6)),
    ],
)
def test_keyframes_become_relative(root, tag, position, rotation, scale):
    key = f'<{tag} x="5" y="0" z="0"/><rotation qw="0" qx="1" qy="0" qz="0"/><scale x="6" y="6" z="6"/>'
    rest = '<position x="1" y="0" z="0"/><scale x="2" y="3" z="1"/>' + QUARTER_ABOUT_X
    scene = read(on_node(animation(f'<keyframe time="1">{key}</keyframe><keyframe time="0"/>') + rest, root))
    for each in (scene, read(write(scene))):
        first, last = each.root.children[0].animations[0].keyframes
        assert (first.position, first.scale) == ((0, 0, 0), (1, 1, 1))
        assert (last.position, last.rotation, last.scale) == (position, near(rotation), scale)


@pytest.mark.parametrize(
    ("target", "direction"),
    [
        ('nodeName="goal">', (-1, 0, 0)),
        ('relativeTo="world"><position x="5" y="0" z="-9"/>', (0, 0, -1)),
        ('><position x="9" y="0" z="0"/>', (1, 0, 0)),
        ('relativeTo="local"><position x="0" y="0" z="1"/>', (0, -1, 0)),
        ('nodeName="goal"><localDirection x="0" y="0" z="1"/>', (1, 0, 0)),
    ],
)
def test_a_look_target_turns_its_node_once(target, direction):
    eye = f'<node>{QUARTER_ABOUT_X}<lookTarget {target}</lookTarget><camera name="eye"/></node>'
    scene = read(document(f'<node><position x="5" y="0" z="0"/>{eye}</node><node name="goal"/>'))
    assert placed(scene, "eye")[2] == near(direction)
    assert read(write(scene)) == scene


def test_names_are_made_unique():
    entity, light = '<entity name="x" meshFile="m"/>', '<light name="x"/>'
    scene = read(
        document(
            f'<node name="a">{entity}{light}{animation()}</node><node name="a_2"/>'
            f'<node name="a">{entity}<camera/>{animation()}</node><node/><node/>'
        )
    )
    nodes = scene.root.children
    assert [(node.name, node.renamed_from) for node in nodes[:4]] == [
        ("a", None),
        ("a_2", None),
        ("a_3", "a"),
        ("", None),
    ]
    assert [each.name for node in nodes for each in node.named_parts] == ["x", "x_2", "a", "x_3", "a_3_camera", "a_4"]


def test_a_long_name_is_not_repeated_for_each_object():
    scene, findings = read_with_findings(document(f'<node name="{"x" * 9999}"><light/></node>'))
    assert max(len(scene.root.children[0].objects[0].name), len(findings[0].where)) < 300


def test_ogitors_terrain_group_gets_the_size_that_ogre_reads():
    scene = read(document(rest='<terrainGroup mapSize="65"><terrain x="0" y="1" dataFile="a.dat"/></terrainGroup>'))
    group = read(write(scene)).extension.find("terrainGroup")
    assert (group.attributes, group.children[0].attributes["dataFile"]) == ({"size": "65"}, "a.dat")


def test_sections_that_ogre_skips_are_read():
    scene = read(document('<node name="a"/>', '<nodes><node name="b"/><scale x="2" y="2" z="2"/></nodes>'))
    assert ([node.name for node in scene.root.children], scene.root.scale) == (["a", "b"], (2, 2, 2))


def test_a_node_inside_a_games_own_element_is_not_the_scenes():
    scene = read(on_node('<path><node name="p"><node name="q"/></node></path>'))
    assert [node.name for node in scene.nodes()] == ["", "n"]
    assert [each.tag for each in scene.root.children[0].extension.walk()] == ["node", "path", "node", "node"]
