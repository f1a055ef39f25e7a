"""Each rule on a scene that breaks it and on its sound twin, and the real engines on each error."""

import json
from typing import NamedTuple

import pytest

from ogretool.checks.runner import validate
from ogretool.checks.scene import RULES
from ogretool.jobs.convert import convert, save
from ogretool.model.scene import Animation, Keyframe, Light, Node, Scene
from tests.scenes.helpers import (
    BLENDER2OGRE,
    MODES,
    OGREMAX,
    PLANE_AXES,
    PLANE_SIZE,
    animation,
    document,
    on_node,
    to_binary,
    triangles,
)


class Case(NamedTuple):
    """The template breaks the rule with `bad` in its gap, and not with `good`."""

    rule: str
    template: str
    bad: str
    good: str = ""
    ogre: str = "14"


def environment(inside):
    return document(rest=f"<environment>{inside}</environment>")


def properties(inside):
    return on_node(f"<userData>{inside}</userData>")


def two_nodes(first, second):
    return document(f'<node name="a">{first}</node><node name="b">{second}</node>')


ENTITY = '<entity name="e" meshFile="m.mesh" {}/>'
NAMED_ENTITY = '<entity name="{}" meshFile="m.mesh"/>'
BILLBOARD = '<billboardSet><billboard><rotation {}="9"/></billboard></billboardSet>'
ATTENUATED = '<light name="l" type="{}"><lightAttenuation range="9"/></light>'
LOOKING = '<node><lookTarget nodeName="a" {}/></node>'
SUBENTITY = '<entity name="e" meshFile="m.mesh"><subentity index="0" materialName="{}"/></entity>'
SPOT = '<light name="l" type="spot">{}</light>'
CONE = SPOT.format('<lightRange inner="0.1" outer="{}"/>')
CLIPPING = '<camera name="c"><clipping {}/></camera>'
PLANE = f'<plane name="p" {PLANE_SIZE} xSegments="1" ySegments="1">{{}}</plane>'
SEGMENTS = f'<plane name="p" {PLANE_SIZE} xSegments="1" {{}}>{PLANE_AXES}</plane>'
MANUAL = '<manualObject name="m"><section operation="point_list"><vertex position="0 0 0"/>{}</section></manualObject>'
TURNED = '<node><rotation qw="0.8" qx="0.6" qy="0" qz="0"/></node>'
MOVED = '<position x="1" y="0" z="0"/>'

# fmt: off
CASES = [
    Case("scene/no-version", "<scene {}><nodes/></scene>", "", 'formatVersion=""'),
    Case("scene/duplicate-name", on_node('<node name="{}"/>'), "n", "m"),
    Case("scene/duplicate-name", two_nodes(ENTITY.format(""), NAMED_ENTITY), "e", "b"),
    Case("scene/duplicate-name", two_nodes("<light/>", "<light {}/>"), "", 'name="l"'),
    Case("scene/duplicate-name", on_node(ENTITY.format("") + '<light name="{}"/>'), "e", "l"),
    Case("scene/duplicate-name", two_nodes(PLANE.format(PLANE_AXES), NAMED_ENTITY), "p", "e"),
    Case("scene/duplicate-name", document('<node name="n"/>', '<camera name="{}"/>'), "n", "c"),
    Case("scene/duplicate-animation", two_nodes(animation(), animation("", 'name="{}" length="1" ' + MODES)), "a", "b"),
    Case("scene/static-flag", on_node(ENTITY), 'static="false"'),
    Case("scene/static-group", on_node(ENTITY), 'static="Trees"'),
    Case("scene/static-group", on_node(ENTITY), 'instanced="Trees"'),
    Case("scene/mesh-suffix", on_node('<entity name="e" meshFile="{}"/>'), "m.mesh.xml", "m.mesh"),
    Case("scene/camera-clipping", on_node(CLIPPING), 'nearPlaneDist="1" far="9"', 'near="1" far="9"'),
    Case("scene/camera-clipping", on_node(CLIPPING), 'near="0" far="9"', 'near="1" far="0"'),
    Case("scene/plane-segments", on_node(SEGMENTS), "", 'ySegments="1"'),
    Case("scene/plane-segments", on_node(SEGMENTS), 'ySegments="0"', 'ySegments="2"'),
    Case("scene/plane-axes", on_node(PLANE), '<normal x="0" y="1" z="0"/>', PLANE_AXES),
    Case("scene/plane-axes", on_node(PLANE), '<normal x="0" y="1" z="0"/><upVector x="0" y="2" z="0"/>', PLANE_AXES),
    Case("scene/zero-quaternion", on_node('<rotation qw="{}" qx="0" qy="0" qz="0"/>'), "0", "1"),
    Case("scene/bad-number", on_node('<position x="{}" y="0" z="0"/>'), "nan", "1e-008"),
    Case("scene/missing-target", two_nodes("", '<lookTarget nodeName="{}"/>'), "aa", "a"),
    Case("scene/missing-target", two_nodes("", "<trackTarget {}/>"), "", 'nodeName="a"'),
    Case("scene/late-target", two_nodes('<trackTarget nodeName="{}"/>', ""), "b", "a"),
    Case("scene/bad-manual-object", on_node(MANUAL), '<index values="1"/>', '<index values="0"/>'),

    Case("scene/old-spelling", on_node('<{} w="1" x="0" y="0" z="0"/>'), "quaternion", "rotation"),
    Case("scene/old-spelling", on_node(ENTITY), 'materialFile="BaseWhite"', 'material="BaseWhite"'),
    Case("scene/old-spelling", environment('<fog mode="exp" {}="0.1"/>'), "expDensity", "density"),
    Case("scene/ignored-element", on_node("{}"), '<billboardSet name="b" material="BaseWhite"/>'),
    Case("scene/ignored-element", on_node("<{}/>"), "Entity", "physics"),
    Case("scene/ignored-element", on_node("<userData/>{}"), "<userData/>"),
    Case("scene/ignored-element", on_node(animation() + "{}"), "<animations/>"),
    Case("scene/ignored-element", document(rest="{}"), "<nodes/>"),
    Case("scene/ignored-element", document(rest="{}"), "<terrain/>"),
    Case("scene/ignored-element", document(rest='<light name="a"/>{}'), '<light name="b"/>'),
    Case("scene/ignored-element", on_node('<entity name="e"><boneAttachments>{}</boneAttachments></entity>'), "<a/>"),
    Case("scene/ignored-value", on_node('<camera name="c" fov="{}"/>'), "60", "45"),
    Case("scene/ignored-value", on_node('<camera name="c" projectionType="orthographic" {}/>'), 'orthoScale="2"'),
    Case("scene/ignored-value", document('<node visible="{}"/>'), "false", "true"),
    Case("scene/ignored-value", on_node(MANUAL), "<line/>"),
    Case("scene/ignored-value", on_node(PLANE.format(PLANE_AXES + "<userData>{}</userData>")), '<property name="k"/>'),
    Case("scene/ignored-value", on_node(BILLBOARD), "angleX", "angleZ"),
    Case("scene/ignored-value", on_node(ENTITY), 'visible="false"', ogre="1.12"),
    Case("scene/ignored-value", on_node('<light name="l" type="{}"/>'), "rect", "point", ogre="1.12"),
    Case("scene/ignored-animation", on_node("{}"), animation(), ogre="1.12"),
    Case("scene/repeated-element", on_node(MOVED + "{}"), MOVED),
    Case("scene/repeated-element", on_node(SUBENTITY.format('A"/><subentity index="{}" materialName="B')), "0", "1"),
    Case("scene/repeated-key", properties('<property name="a"/><property name="{}"/>'), "a", "b"),
    Case("scene/missing-value", on_node('<position x="1" {}/>'), "", 'y="0" z="0"'),
    Case("scene/missing-value", on_node(animation("", 'name="a" length="1" {}')), "", MODES),
    Case("scene/unknown-word", on_node('<light name="l" type="{}"/>'), "Spot", "radPoint"),
    Case("scene/unknown-word", on_node(ENTITY), 'visible="on"', 'visible="True"'),
    Case("scene/decimal-comma", on_node('<position x="{}" y="0" z="0"/>'), "1,5", "1.5"),
    Case("scene/angle-unit", on_node(CONE), "40", "0.7"),
    Case("scene/angle-unit", on_node(CONE), "0.7", "40", ogre="1.12"),
    Case("scene/angle-unit", on_node(CONE, 'writtenBy="ogretool"'), "40", "0.7"),
    Case("scene/angle-unit", on_node('<rotation axisX="1" angle="{}"/>'), "90", "1.5"),
    Case("scene/axis-length", on_node('<rotation axisX="{}" angle="1"/>'), "2", "1"),
    Case("scene/non-unit-rotation", on_node('<rotation qw="{}" qx="0" qy="0" qz="0"/>'), "2", "0.99999"),
    Case("scene/facing", on_node('<light name="l" type="{}"/>', OGREMAX), "directional", "point"),
    Case("scene/axis-swap", on_node('<light name="l" type="{}"/>', BLENDER2OGRE), "directional", "point"),
    Case("scene/z-up", document(root='upAxis="{}"'), "z", "y"),
    Case("scene/object-pose", on_node(SPOT), MOVED),
    Case("scene/look-space", two_nodes("", MOVED + LOOKING), "", 'relativeTo="world"'),
    Case("scene/absolute-keyframes", on_node(animation('<keyframe time="0"/>'), "{}"), OGREMAX),
    Case("scene/keyframe-order", on_node(animation('<keyframe time="1"/><keyframe time="{}"/>')), "0", "2"),
    Case("scene/keyframe-order", on_node(animation('<keyframe time="1"/><keyframe time="{}"/>')), "1", "2"),
    Case("scene/keyframe-range", on_node(animation('<keyframe time="{}"/>')), "3", "2"),
    Case("scene/submesh-materials", on_node(SUBENTITY), "BaseWhiteNoLighting", "BaseWhite"),
    Case("scene/sky-switch", environment('<skyDome material="BaseWhite" {}/>'), "", 'active="true"'),
    Case("scene/sky-switch", environment("<skyBox {}/>"), 'active="false"'),
    Case("scene/sky-switch", environment("<skyBox {}/>"), "", 'active="false"', ogre="1.12"),
    Case("scene/several-skies", environment('<skyPlane/><skyDome active="{}"/>'), "true", "false"),
    Case("scene/zero-scale", on_node('<scale x="1" y="{}" z="1"/>'), "0", "-1"),
    Case("scene/empty-range", on_node(CONE), "0", "1"),
    Case("scene/empty-range", on_node(SPOT.format('<lightAttenuation range="{}"/>')), "0", "1"),
    Case("scene/empty-range", on_node(CLIPPING), 'near="9" far="1"', 'near="9" far="0"'),
    Case("scene/empty-range", environment('<fog mode="linear" start="{}" end="5"/>'), "9", "1"),
    Case("scene/user-data-value", properties('<property name="k" type="int" data="{}"/>'), "many", "7"),
    Case("scene/user-data-value", properties('<property name="k" type="int" data="{}"/>'), "4000000000", "-7"),
    Case("scene/unknown-object", on_node("{}"), '<unknown name="u" type="ManualObject"/>'),
    Case("scene/manual-object", on_node("{}"), MANUAL.format("")),

    Case("scene/renamed", on_node("<light {}/>"), "", 'name="l"'),
    Case("scene/loose-object", document(rest="{}"), '<camera name="c"/>'),
    Case("scene/default-cone", on_node("{}"), SPOT.format(""), CONE.format(1)),
    Case("scene/user-data-type", properties('<property name="k" type="{}"/>'), "Vector3", "str"),
    Case("scene/no-effect", document(rest="<externals>{}</externals>"), "<item/>"),
    Case("scene/no-effect", on_node(ATTENUATED), "directional", "spot"),
    Case("scene/no-effect", on_node(MOVED + SPOT), MOVED),
    Case("scene/extension-data", on_node("{}"), "<physics/>"),
    Case("scene/terrain-group", document(rest="{}"), '<terrainGroup size="65" worldSize="10"/>'),
    Case("scene/root-transform", document("{}"), MOVED),
    Case("scene/no-shear", on_node('<scale x="3" y="{}" z="1"/>' + TURNED), "2", "1"),

    Case("xml/encoding", "{}" + document(), "\ufeff"),
    Case("xml/legacy-encoding", document(root='author="{}"'), "\udce9", "é"),
    Case("xml/repeated-attribute", document(root='a="1" {}="2"'), "a", "b"),
    Case("xml/bare-character", document(root='author="R{}D"'), "&", "&amp;"),
    Case("xml/stray-text", on_node("{}"), "oops", " "),
    Case("xml/malformed-comment", on_node("<!-- {} -->"), "--", "-"),
]
# fmt: on

SEVERITIES = {rule.name: rule.severity for rule in RULES}
# The engine never sees a manual object.
ERRORS = [case for case in CASES if SEVERITIES[case.rule] == "error" and case.rule != "scene/bad-manual-object"]


@pytest.fixture
def scene_file(tmp_path):
    for name in ("m.mesh", "m.mesh.xml"):
        save(triangles("BaseWhite"), tmp_path / name)

    def make(case, filling):
        (tmp_path / "a.scene").write_text(case.template.format(filling), "utf-8", "surrogateescape")
        return tmp_path / "a.scene"

    return make


def rules_of(path, **options):
    result = validate(path, **options)
    assert not result.failures
    return {each.rule: each for each in result.findings}


def engine_fails(seen):
    return not seen["ok"] or '"nan"' in json.dumps(seen)


def test_every_rule_has_a_case():
    assert SEVERITIES.keys() - {case.rule for case in CASES} == {"scene/unknown-property"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.rule)
def test_a_rule_fires_with_its_line_and_only_when_it_should(case, scene_file):
    assert rules_of(scene_file(case, case.bad), ogre=case.ogre)[case.rule].line in (1, 2)
    assert case.rule not in rules_of(scene_file(case, case.good), ogre=case.ogre)


@pytest.mark.parametrize("case", ERRORS, ids=lambda case: case.rule)
def test_ogre_confirms_each_error(case, scene_file, probe):
    assert engine_fails(probe("scene", scene_file(case, case.bad)))
    assert not engine_fails(probe("scene", scene_file(case, case.good)))


MENDED = ("no-version", "duplicate", "static-flag", "camera-clipping", "zero-quaternion", "late-target", "plane")


@pytest.mark.parametrize(
    "case", [case for case in ERRORS if case.rule[6:].startswith(MENDED)], ids=lambda case: case.rule
)
def test_converting_mends_it(case, scene_file, probe, tmp_path):
    convert(scene_file(case, case.bad), tmp_path / "b.scene")
    assert not engine_fails(probe("scene", tmp_path / "b.scene"))
    assert validate(tmp_path / "b.scene").passed


def test_a_binary_scene_is_checked_for_what_its_own_loader_minds(tmp_path):
    keys = [Keyframe(1), Keyframe(0)]
    first = Node("a", rotation=(0, 0, 0, 0), objects=[Light()], animations=[Animation("x", 1, keys)])
    (tmp_path / "a.bscene").write_bytes(
        to_binary(Scene(Node(children=[first, Node("a", animations=[Animation("x")])])))
    )
    expected = ["duplicate-animation", "duplicate-name", "keyframe-order", "renamed", "zero-quaternion"]
    assert sorted(rules_of(tmp_path / "a.bscene")) == [f"scene/{name}" for name in expected]


def test_what_only_the_xml_loader_skips_is_fine_in_binary(tmp_path):
    (tmp_path / "a.scene").write_text(
        on_node('<billboardSet name="b" material="BaseWhite"/><camera name="c" fov="1"/>')
    )
    convert(tmp_path / "a.scene", tmp_path / "a.bscene")
    assert (len(rules_of(tmp_path / "a.scene")), rules_of(tmp_path / "a.bscene")) == (2, {})
