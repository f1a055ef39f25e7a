"""Scenes that the C++ header and `ogretool.live` must both load and save unchanged."""

import ogretool
from ogretool import (
    Animation,
    Billboard,
    BillboardSet,
    Camera,
    Entity,
    Fog,
    Keyframe,
    Light,
    Node,
    ParticleSystem,
    Plane,
    Scene,
    SkyBox,
    SkyDome,
    SkyPlane,
    Target,
    Unknown,
)
from ogretool.inspection.differences import compare
from ogretool.model.scene.element import Element

RED, GREY = (1.0, 0.0, 0.0, 1.0), (0.25, 0.25, 0.25, 1.0)
QUARTER_TURN = (0.5**0.5, 0.0, 0.5**0.5, 0.0)
USER_DATA = {"flag": True, "count": -3, "big": 1 << 40, "weight": 0.5, "label": "é"}
EXTENSION = Element("node", {"id": "7"}, [Element("physics", children=[Element("box", {"x": "1"})])])


def saveable_scene():
    """What OGRE can be asked for, with nothing at its default."""
    keys = [Keyframe(0.0), Keyframe(2.0, (0.0, 8.0, 0.0), QUARTER_TURN, (2.0, 2.0, 2.0))]
    billboards = [Billboard((1.0, 2.0, 3.0), 0.5, (4.0, 5.0), RED), Billboard()]
    objects = [
        Entity("whole", "two.mesh", "Red", cast_shadows=False, visible=False, user_data=USER_DATA),
        Entity("part", "two.mesh", submesh_materials={1: "Red"}),
        Entity("plain", "two.mesh"),
        Light("spot", "spot", RED, GREY, 2.0, 50.0, 0.5, 0.25, 0.125, 0.25, 0.75, 3.0, False, False),
        Light("sun", "directional"),
        Light("bulb"),
        Camera("eye", "perspective", 1.0, 2.0, 0.5, 0.0),
        Camera("plan", "orthographic", ortho_height=30.0),
        BillboardSet("sparks", "Red", 2.0, 3.0, billboards, "orientedSelf", "bottomLeft"),
        Unknown("trigger", record=(0x8001, b"radius 5"), user_data={"count": 1}),
    ]
    lift = Node("lift", (1.0, 0.0, 0.0), animations=[Animation("up", 2.0, keys, "linear", "spherical", True, True)])
    watcher = Node("watcher", track_target=Target("lift", (0.0, 1.0, 0.0)), children=[Node()])
    stand = Node("stand", (10.0, 20.0, 30.0), QUARTER_TURN, (2.0, 2.0, 2.0), objects, [lift], USER_DATA)
    return Scene(Node(children=[watcher, stand]), GREY, fog=Fog("linear", RED, 0.5, 10.0, 90.0))


def full_scene():
    """The same, with all that a loader has to remember."""
    scene = saveable_scene()
    scene.background, scene.extension = RED, Element("scene", {"author": "x"}, [Element("zone", text="a", tail="b")])
    scene.skies = [SkyBox("Sky", 700.0), SkyDome("Red", 7.0), SkyPlane("Red", scale=70.0, bow=1.0)]
    scene.root.user_data = {"level": 2}
    stand = scene.root.children[1]
    stand.extension = stand.objects[0].extension = stand.children[0].animations[0].keyframes[0].extension = EXTENSION
    stand.children[0].animations[0].extension = EXTENSION
    stand.objects[1:1] = [Unknown("gone", "ManualObject", user_data={"count": 2}, extension=EXTENSION)]
    stand.objects += [
        Unknown("foreign", record=(0x9000, b"?")),
        ParticleSystem("smoke", "Smoke"),
        Plane("floor", "Red", width=100.0, height=50.0, x_segments=2),
        Entity("same", "two.mesh", "Blue"),
        Entity("astray", "two.mesh", "Missing", {0: "Blue", 7: "Red"}, variant_of="one.mesh"),
        Light("panel", "rect", source_size=(2.0, 3.0)),
        Camera("flat", "orthographic"),
        BillboardSet("motes", "Missing", billboards=[Billboard(colour=(0.3, 0.6, 0.9, 1.0), extension=EXTENSION)]),
    ]
    keys = [Keyframe(0.0), Keyframe(2.0, (0.0, 2.0, 0.0))]
    both = [Node(name, animations=[Animation("open", 2.0, keys, enabled=True)]) for name in "LR"]
    looker = Node("looker", look_target=Target(position=(0.0, 0.0, -5.0)), track_target=Target("nobody"))
    scene.root.children += [*both, looker]
    return scene


def bare_scene():
    """A root of its own, and settings that are absent or switched off."""
    root = Node("top", (1.0, 2.0, 3.0), objects=[Light("lamp")], children=[Node("eye", track_target=Target("top"))])
    return Scene(root, fog=Fog(colour=RED), skies=[SkyDome("Missing", active=False)])


def write_resources(folder):
    shape = ogretool.ManualObject()
    for _ in range(2):
        shape.begin("Blue")
        shape.position([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
        shape.end()
    ogretool.save(shape.convert_to_mesh(), folder / "two.mesh")
    materials = [f"material {name} {{ technique {{ pass {{ }} }} }}" for name in ("Red", "Blue", "Sky")]
    (folder / "all.material").write_text("\n".join(materials))
    (folder / "all.particle").write_text("particle_system Smoke\n{\nquota 77\n}\n")


def differences(first, second):
    """What `ogretool diff` finds between two files."""
    return compare(ogretool.load(first), ogretool.load(second))
