"""Both skeleton formats, and what the commands see in them."""

import json
import shutil
import subprocess

import numpy as np
import pytest

import ogretool
from ogretool import AssetError
from ogretool.geometry.keys import KEY
from ogretool.geometry.transform import Transform
from ogretool.model.mesh.skeleton import BoneTrack, Clip, Link
from tests.meshes.binary_files import big, little
from tests.rigs.building import save_arm, skeleton, track, wave

XML = """<skeleton blendmode="cumulative">
<bones>
  <bone name="hip"><position x="0" y="1,5" z="0"/><rotation angle="0"><axis x="1" y="0" z="0"/></rotation></bone>
  <bone name='knee &amp; shin'><position z="3" y="2" x="1"/><scale factor="2"/></bone>
</bones>
<bonehierarchy><boneparent bone="knee &amp; shin" parent="hip"/></bonehierarchy>
<animations><animation name="kick" length="2"><tracks><track bone="hip"><keyframes>
  <keyframe time="2"><translate x="2" y="0" z="0" />
    <rotate angle="3.14159265"><axis x="0" y="1" z="0" /></rotate></keyframe>
  <!-- <keyframe time="9"><translate x="9" y="9" z="9"/>
    <rotate angle="0"><axis x="1" y="0" z="0"/></rotate></keyframe> -->
  <keyframe time="1"><scale x="3"/></keyframe>
  <keyframe time="0"><translate x="0" y="0" z="0"/><rotate angle="0"><axis x="1" y="0" z="0"/></rotate></keyframe>
</keyframes></track></tracks></animation></animations>
<animationlinks><animationlink skeletonName="more.skeleton"/></animationlinks>
</skeleton>"""


def load_xml(folder, text):
    (folder / "a.skeleton.xml").write_text(text)
    return ogretool.load(folder / "a.skeleton.xml")


def full():
    """With every kind of number: quaternions of any length, tiny and huge values, and keys with and without scale."""
    random = np.random.default_rng(1)
    numbers = random.normal(size=(300, 11)) * 10.0 ** random.integers(-9, 9, (300, 11))
    numbers[:, 0], numbers[::2, 8:], numbers[:100, 4:8] = np.arange(300) / 7, 1, random.normal(size=(100, 4))
    numbers[:4, 4:8] = [(1, 1e-9, 0, 0), (-1, 0, 0, 0), (0, 0, 0, 0), (1.0000001, -0.0, 0, 0)]
    noise = Clip('<"noise">', 50, [BoneTrack(0, numbers.astype("<f4").view(KEY)[:, 0]), track(1)])
    clips = (wave(), wave("nod", base=("wave", 0.25)), noise)
    return skeleton(*clips, links=[Link("more.skeleton", 0.1)], blend_mode="cumulative")


def test_xml_and_back_changes_no_byte(tmp_path):
    first = ogretool.save(full(), tmp_path / "a.skeleton").output
    xml = ogretool.convert(first, tmp_path / "a.skeleton.xml", strict=True).output
    assert ogretool.convert(xml, tmp_path / "b.skeleton", strict=True).output.read_bytes() == first.read_bytes()
    # Spelt another way, every key goes through the parser.
    xml.write_text(xml.read_text().replace("<keyframe time", "<keyframe  time"))
    assert ogretool.convert(xml, tmp_path / "c.skeleton").output.read_bytes() == first.read_bytes()
    assert (
        ogretool.load(first).root.animations[2].tracks[0].keys.tobytes()
        == full().animations[2].tracks[0].keys.tobytes()
    )


def test_both_byte_orders_are_read_alike(tmp_path):
    for name, form in (("little", little), ("big", big)):
        keys = [form.chunk(0x4110, form.pack(f"{count}f", *range(count))) for count in (8, 11, 8)]
        clip = form.chunk(0x4000, b"walk\n", form.pack("f", 1), form.chunk(0x4100, form.pack("H", 1), *keys))
        (tmp_path / f"{name}.skeleton").write_bytes(form.rig() + clip)
        keys = ogretool.load(tmp_path / f"{name}.skeleton").root.animations[0].tracks[0].keys
        assert keys["rotation"].tolist() == [[4, 1, 2, 3]] * 3 and keys["position"].tolist() == [[5, 6, 7]] * 3
        assert keys["scale"].tolist() == [[1, 1, 1], [8, 9, 10], [1, 1, 1]]


def test_xml_is_read_as_exporters_write_it(tmp_path):
    bundle = load_xml(tmp_path, XML)
    hip, knee = bundle.root.bones.values()
    assert hip.rest.position == (0, 1.5, 0)
    assert (knee.handle, knee.name, knee.parent, knee.rest) == (
        1,
        "knee & shin",
        0,
        ((1, 2, 3), (1, 0, 0, 0), (2, 2, 2)),
    )
    keys = bundle.root.animations[0].tracks[0].keys
    assert keys["time"].tolist() == [0, 1, 2] and keys["scale"][1].tolist() == [3, 1, 1]
    assert keys["rotation"][2] == pytest.approx([0, 0, 1, 0], abs=1e-6)
    assert (bundle.root.blend_mode, bundle.root.links) == ("cumulative", [Link("more.skeleton", 1)])
    assert not bundle.report.unread


def test_an_edited_angle_outranks_the_stored_quaternion(tmp_path):
    text = XML.replace('angle="3.14159265"', 'angle="3.14159265" quaternion="1 0 0 0"')
    assert load_xml(tmp_path, text).root.animations[0].tracks[0].keys["rotation"][2, 2] == 1


def test_what_ogre_passes_over_is_a_loss(tmp_path):
    load_xml(tmp_path, XML.replace('<scale x="3"/>', "<event/>").replace('name="hip"', 'name="hip" length="2"'))
    said = str(ogretool.convert(tmp_path / "a.skeleton.xml", tmp_path / "a.skeleton").findings)
    assert "<event> in <keyframe>" in said and "length of <bone>" in said


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('track bone="hip"', 'track bone="hips"', 7, "no bone 'hips'; did you mean 'hip'"),
        ('time="0"', 'time="1e"', 13, "time='1e' of <keyframe> is not a number"),
        ('<axis x="0" y="1" z="0" />', "", 9, "<rotate> has no <axis>"),
        ("'knee &amp; shin'", "'hip'", 4, "two bones have the name 'hip'"),
        ('skeletonName="more.skeleton"', "", 15, "has no skeletonName"),
    ],
)
def test_a_fault_is_placed(tmp_path, old, new, line, words):
    with pytest.raises(AssetError, match=words) as caught:
        load_xml(tmp_path, XML.replace(old, new))
    assert caught.value.line == line


def test_the_old_version_has_base_poses_taken_off(tmp_path):
    rig = skeleton(wave(base=("", 0.75)), blend_mode="cumulative")
    result = ogretool.save(rig, tmp_path / "a.skeleton", mesh_version="1.41")
    old = ogretool.load(result.output)
    assert old.version == "1.10" and "blend mode" in result.findings[0].message
    assert old.root.animations[0].base is None
    assert old.root.animations[0].tracks[0].keys["position"][:, 0].tolist() == [-0.25, 0, -0.25]


def test_a_skeleton_that_ogre_cannot_use_is_written_only_as_xml(tmp_path):
    rig = skeleton(Clip("twice", 1, [track(0, (0, Transform()))] * 2))
    with pytest.raises(AssetError, match="two of its tracks move the bone 'shoulder'"):
        ogretool.save(rig, tmp_path / "a.skeleton")
    assert not list(tmp_path.iterdir())
    (finding,) = ogretool.validate(ogretool.save(rig, tmp_path / "a.skeleton.xml").output).findings
    assert finding.rule == "mesh/bad-skeleton"


def disorderly():
    """Bones out of order, whose parents make a circle."""
    bones = [little.bone(f"bone{handle}", handle) for handle in (2, 0, 1)]
    parents = [little.chunk(0x3000, little.pack("HH", *pair)) for pair in ((1, 0), (2, 1), (0, 2))]
    return little.skeleton(*bones, *parents)


def test_converting_and_bundling_mend_order_and_circles(tmp_path):
    mesh = save_arm(tmp_path / "in")
    (tmp_path / "in" / "arm.skeleton").write_bytes(disorderly())
    found = {each.rule: each.severity for each in ogretool.validate(tmp_path / "in" / "arm.skeleton").findings}
    assert found == {"mesh/bad-bone-parent": "error", "mesh/bone-order": "warning"}
    ogretool.convert(mesh, tmp_path / "out" / "arm.mesh", bundle=True)
    mended = ogretool.load(tmp_path / "out" / "arm.skeleton")
    assert [(bone.handle, bone.parent) for bone in mended.root.bones.values()] == [(0, None), (1, 0), (2, 1)]
    assert not mended.report.findings


def test_every_ogre_loads_what_we_write(tmp_path, probe, ogre_live):
    (tmp_path / "bad.skeleton").write_bytes(disorderly())
    mesh = save_arm(tmp_path / "out")
    ogretool.convert(tmp_path / "bad.skeleton", tmp_path / "out" / "arm.skeleton")
    assert len(ogre_live(mesh)["bones"]) == 3
    assert probe("mesh", mesh)["ok"] and probe("mesh", mesh, "--engine", "1.12")["ok"]


def test_a_folder_converts_both_ways_and_a_bundle_compiles_xml(tmp_path, cli):
    mesh = save_arm(tmp_path / "in")
    binary = (tmp_path / "in" / "arm.skeleton").read_bytes()
    assert cli("convert", tmp_path / "in", "--out-dir", tmp_path / "xml", "--to", "skeleton-xml").exit_code == 0
    assert cli("convert", tmp_path / "xml", "--out-dir", tmp_path / "back", "--to", "skeleton").exit_code == 0
    assert (tmp_path / "back" / "arm.skeleton").read_bytes() == binary
    shutil.copy(mesh, tmp_path / "xml")
    ogretool.convert(tmp_path / "xml" / "arm.mesh", tmp_path / "out" / "arm.mesh", bundle=True, strict=True)
    assert (tmp_path / "out" / "arm.skeleton").read_bytes() == binary


CHANGES = {
    "track 'elbow'": lambda rig: rig.animations[0].tracks[0].keys["position"].__iadd__(0.5),
    "blend_mode": lambda rig: setattr(rig, "blend_mode", "average"),
    "base": lambda rig: setattr(rig.animations[1], "base", ("wave", 1.0)),
    "scale": lambda rig: setattr(rig, "links", [Link("more.skeleton")]),
    "parent": lambda rig: setattr(rig.bones[2], "parent", 0),
}


@pytest.mark.parametrize("words", CHANGES)
def test_diff_sees_every_part(tmp_path, cli, words):
    first, changed = ogretool.save(full(), tmp_path / "a.skeleton").output, full()
    assert cli("diff", first, ogretool.save(changed, tmp_path / "same.skeleton.xml").output).exit_code == 0
    CHANGES[words](changed)
    result = cli("diff", first, ogretool.save(changed, tmp_path / "b.skeleton.xml").output)
    assert result.exit_code == 1 and words in result.stdout


def test_inspect_shows_clips_bases_and_links(tmp_path, cli):
    path = ogretool.save(full(), tmp_path / "a.skeleton.xml").output
    shown = " ".join(cli("inspect", path).stdout.split())
    assert "nod from wave at 0.25" in shown and "more.skeleton (x 0.1)" in shown and "cumulative" in shown
    assert [each["keys"] for each in json.loads(cli("inspect", path, "--json").stdout)["animations"]] == [5, 5, 300]


@pytest.mark.skipif(not shutil.which("OgreXMLConverter"), reason="needs OgreXMLConverter")
def test_the_converter_reads_our_xml_as_we_read_its(tmp_path, cli):
    ours = ogretool.save(skeleton(wave("nod", base=("wave", 0.25)), wave()), tmp_path / "a.skeleton.xml").output
    for source, output in (("a.skeleton.xml", "b.skeleton"), ("b.skeleton", "c.skeleton.xml")):
        subprocess.run(["OgreXMLConverter", "-q", source, output], cwd=tmp_path, check=True, capture_output=True)
        assert cli("diff", ours, tmp_path / output).stdout == ""
