"""The rules about scenes, and about XML that OGRE accepts and strict parsers refuse. Those hold for `.mesh.xml` too."""

from ogretool.checks.rule import Rule

_REWRITE = "`ogretool convert old.scene new.scene` does it."

# fmt: off

# What makes OGRE throw, or fail to make something

NO_VERSION = Rule(
    "scene/no-version", "error", "`<scene>` has no `formatVersion`.",
    "OGRE logs an error and loads nothing.",
    f'Add `formatVersion="1.1"`. {_REWRITE}',
)
DUPLICATE_NAME = Rule(
    "scene/duplicate-name", "error", "Two nodes, two objects of one type or two objects on one node share a name.",
    "OGRE drops the second entity or particle system, and throws at any other. The empty name of an object counts.",
    f"Rename one. {_REWRITE}",
)
DUPLICATE_ANIMATION = Rule(
    "scene/duplicate-animation", "error", "Two animations share a name: in DotScene, even on different nodes.",
    "OGRE 14 throws. 1.12 reads no animation.",
    f"Rename one. {_REWRITE}",
    severity_in_1_12="warning",
)
STATIC_FLAG = Rule(
    "scene/static-flag", "error", 'An entity has `static="true"` or `static="false"`.',
    "OGRE 14 takes the word as the name of a static geometry group, and drops the entity. 1.12 ignores it.",
    f"Remove the attribute. {_REWRITE}",
    severity_in_1_12="note",
)
STATIC_GROUP = Rule(
    "scene/static-group", "error", "An entity names a static geometry group or an instance manager.",
    "OGRE 14 drops the entity unless the application has created that group before loading. 1.12 ignores the name.",
    "Remove `static` or `instanced`, or ignore this rule if your game creates the group.",
    severity_in_1_12="warning",
)
MESH_SUFFIX = Rule(
    "scene/mesh-suffix", "error", "An entity's mesh file has a suffix that OGRE has no reader for.",
    "OGRE 14 picks the reader by the suffix, and drops the entity. No release reads `.mesh.xml`.",
    "Convert the file to `.mesh`, and name that.",
)
CAMERA_CLIPPING = Rule(
    "scene/camera-clipping", "error", "A camera's `<clipping>` has no `near` above zero.",
    "OGRE throws. It does not know the old spelling `nearPlaneDist`.",
    f"Give `near` and `far`. {_REWRITE}",
)
PLANE_SEGMENTS = Rule(
    "scene/plane-segments", "error", "A plane has no `xSegments` or `ySegments`, or one is 0.",
    "OGRE 14 makes vertices that are not numbers, and 1.12 aborts.",
    "Give both, as 1 or more.",
)
PLANE_AXES = Rule(
    "scene/plane-axes", "error", "A plane's `<normal>` or `<upVector>` is missing or zero, or they are parallel.",
    "OGRE throws.",
    "Give an up vector that lies in the plane.",
)
ZERO_QUATERNION = Rule(
    "scene/zero-quaternion", "error", "A rotation is all zero.",
    "The node's transform becomes NaN, and all on it vanishes.",
    f'Write `qw="1"` for no rotation. {_REWRITE}',
)
BAD_NUMBER = Rule(
    "scene/bad-number", "error", "A value is not a number, or is NaN or infinite.",
    "OGRE reads as far as it can and says nothing: `1.#QNAN` is 1 and `abc` is 0. `nan` spreads through the scene.",
    "Mend the object in the modelling tool, and export again.",
)
MISSING_TARGET = Rule(
    "scene/missing-target", "error", "A look or track target names no node.",
    "OGRE logs an error, and the node does not turn.",
    "Correct the name.",
)
LATE_TARGET = Rule(
    "scene/late-target", "error", "A look or track target names a node that comes later in the file.",
    "OGRE has not made that node yet. It logs an error, and the node does not turn.",
    f"Move the target before the node. {_REWRITE}",
)
BAD_MANUAL_OBJECT = Rule(
    "scene/bad-manual-object", "error", "A `<manualObject>` cannot be made into a mesh.",
    "OGRE's ManualObject would drop the attribute, or draw from outside its buffers.",
    "The message names the section and the vertex.",
)

# What OGRE skips, or reads otherwise than it was meant

OLD_SPELLING = Rule(
    "scene/old-spelling", "warning", "An element or attribute has an old spelling, or the DTD's.",
    "OGRE ignores it: `<quaternion>`, `<translation>`, `<colorDiffuse>`, `materialFile`, `linearStart` and others.",
    f"Use the spelling in the message. {_REWRITE}",
)
IGNORED_ELEMENT = Rule(
    "scene/ignored-element", "warning", "OGRE's DotScene loader does not read this element here.",
    "It skips billboard sets, bone attachments, Ogitor's terrain, and each second section, loose light or camera.",
    "Convert the scene, which gives loose objects nodes and joins sections. A `.bscene` carries billboard sets.",
)
IGNORED_VALUE = Rule(
    "scene/ignored-value", "warning", "The target OGRE does not apply this value.",
    "No release applies a camera's `fov` or a node's `visible`. 1.12 ignores an entity's `visible` and `rect` lights.",
    "Set it in the game's code, or load the scene as `.bscene`.",
)
IGNORED_ANIMATION = Rule(
    "scene/ignored-animation", "warning", "The scene has animations, and the target is OGRE 1.12.",
    "The DotScene loader of OGRE 1.12 skips them.",
    "Load the scene as `.bscene`, or move to a later OGRE.",
)
REPEATED_ELEMENT = Rule(
    "scene/repeated-element", "warning", "An element that may appear once, such as `<position>`, appears again.",
    "OGRE reads the first.",
    "Remove one.",
)
REPEATED_KEY = Rule(
    "scene/repeated-key", "warning", "User data has one name twice.",
    "The last value replaces the others.",
    "Remove one.",
)
MISSING_VALUE = Rule(
    "scene/missing-value", "warning", "An attribute that OGRE needs is left out.",
    'OGRE takes 0, whatever the DTD says: `<scale x="2"/>` is 2, 0, 0.',
    "Write every attribute out.",
)
UNKNOWN_WORD = Rule(
    "scene/unknown-word", "warning", "A type, mode or boolean is a word that OGRE does not know.",
    'It takes its default without a word: `type="Spot"` is a point light.',
    "Use the exact word, in lower case.",
)
DECIMAL_COMMA = Rule(
    "scene/decimal-comma", "warning", "A number has a decimal comma.",
    "OGRE stops at the comma: `1,5` is 1.",
    f"Write a point. {_REWRITE}",
)
ANGLE_UNIT = Rule(
    "scene/angle-unit", "warning", "An angle is in a unit that the target OGRE does not expect.",
    "Spot cones and angles about an axis are radians in OGRE 14 and degrees in 1.12. Euler angles are degrees in both.",
    "Convert the scene with the `--ogre` of your engine. `--dialect ogre-1.12` says that the file has degrees.",
)
AXIS_LENGTH = Rule(
    "scene/axis-length", "warning", "The axis of a rotation is not of unit length.",
    "OGRE does not normalise it, and turns by another angle.",
    f"Normalise it. {_REWRITE}",
)
NON_UNIT_ROTATION = Rule(
    "scene/non-unit-rotation", "warning", "A quaternion is not of unit length.",
    "OGRE normalises it, but such numbers were seldom meant as a quaternion.",
    "Check the rotation in the editor.",
)
FACING = Rule(
    "scene/facing", "warning", "The exporter points lights or cameras along another axis than OGRE does.",
    "Since 1.11, OGRE points both along their node's -Z. A sun from 3ds Max or Maya shines at the sky.",
    f"Turn it. {_REWRITE}",
)
AXIS_SWAP = Rule(
    "scene/axis-swap", "warning", "A blender2ogre scene does not say which way its lights and cameras face.",
    "OGRE points them along -Z. With the exporter's usual axis swap they were meant to face -Y.",
    "Convert with `--dialect blender2ogre-y-up` if the axes were swapped, and else with `--dialect blender2ogre-z-up`.",
)
Z_UP = Rule(
    "scene/z-up", "warning", 'The scene has `upAxis="z"`.',
    "OGRE ignores it, so the scene lies on its side in a Y-up game.",
    "Convert with `--up-axis z`, or ignore this rule if your game is Z up.",
)
OBJECT_POSE = Rule(
    "scene/object-pose", "warning", "A light or camera has a position, rotation or direction of its own.",
    "OGRE ignores it, and takes the node's.",
    f"Move it to a node. {_REWRITE}",
)
LOOK_SPACE = Rule(
    "scene/look-space", "warning", "A look target names a node, but is not relative to the world.",
    "OGRE takes the target's world position as if it were in the given space, and looks past it.",
    f'Add `relativeTo="world"`. {_REWRITE}',
)
ABSOLUTE_KEYFRAMES = Rule(
    "scene/absolute-keyframes", "warning", "The exporter's keyframes hold whole transforms.",
    "OGRE adds each keyframe to the node's own transform, which then counts twice.",
    f"Make them relative. {_REWRITE}",
)
KEYFRAME_ORDER = Rule(
    "scene/keyframe-order", "warning", "Keyframes are not in order of time, or two have one time.",
    "OGRE sorts them, so they do not play in the order of the file.",
    "Check their times.",
)
KEYFRAME_RANGE = Rule(
    "scene/keyframe-range", "warning", "A keyframe lies before 0 or after the animation's length.",
    "It is never reached.",
    "Correct the time or the length.",
)
SUBMESH_MATERIALS = Rule(
    "scene/submesh-materials", "warning", "An entity has materials by submesh that its mesh is not known to name.",
    "OGRE ignores `<subentities>`, and draws the mesh's own materials.",
    "Convert the scene with its meshes at hand, which writes `material` or a variant of the mesh.",
)
SKY_SWITCH = Rule(
    "scene/sky-switch", "warning", "A sky is on or off against what its `active` says.",
    'A dome needs `active="true"`, and so does a box in 1.12. OGRE 14 shows a box or plane whatever `active` says.',
    f'Write `active="true"`, or remove the sky. {_REWRITE}',
)
SEVERAL_SKIES = Rule(
    "scene/several-skies", "warning", "The scene has more than one sky.",
    "OGRE 14 keeps only the last of box, dome and plane. 1.12 draws them all.",
    "Keep one.",
    severity_in_1_12="note",
)
ZERO_SCALE = Rule(
    "scene/zero-scale", "warning", "A node's scale is zero along an axis.",
    "All on and below it is flat or invisible, and its normals are not numbers.",
    "Give all three of x, y and z.",
)
EMPTY_RANGE = Rule(
    "scene/empty-range", "warning", "A spot's cone, a light's reach, a camera's depth or the fog's range is empty.",
    "The light lights nothing, the camera sees nothing, or the fog is a wall.",
    "Make the outer or far value the larger one, and above zero.",
)
USER_DATA_VALUE = Rule(
    "scene/user-data-value", "warning", "A user data value does not fit its type.",
    "OGRE stores 0 or false in its place. Its integers have 32 bits.",
    "Correct the value or the type.",
)
UNKNOWN_OBJECT = Rule(
    "scene/unknown-object", "warning", "A placeholder stands where an object was not saved.",
    "Nothing is created for it, unless the game's loader knows its type.",
    "Convert without `--manual-objects placeholder`, or have the game create the object.",
)
UNKNOWN_PROPERTY = Rule(
    "scene/unknown-property", "warning", "A `.bscene` has a scene property of an unknown type.",
    "A loader that does not know it steps over it, and converting drops it.",
    "Use the program that wrote it, or a later ogretool.",
)
MANUAL_OBJECT = Rule(
    "scene/manual-object", "warning", "A `<manualObject>` has not been made into a mesh.",
    "OGRE does not know the element, and skips it.",
    f"Turn it into a `.mesh` and an entity. {_REWRITE}",
)

# What is only worth knowing

RENAMED = Rule(
    "scene/renamed", "note", "An object has no name, or shares one where the DotScene loader does not mind.",
    "One unnamed object of a type loads. A second would not.",
    f"Name it. {_REWRITE}",
)
LOOSE_OBJECT = Rule(
    "scene/loose-object", "note", "A light or camera hangs on no node.",
    "OGRE makes a node for the camera. The light stays unattached.",
    f"Put it on a node. {_REWRITE}",
)
DEFAULT_CONE = Rule(
    "scene/default-cone", "note", "A spot has no `<lightRange>`.",
    "Its falloff is 2 in OGRE 14 and 1 in 1.12.",
    "Give the range.",
)
USER_DATA_TYPE = Rule(
    "scene/user-data-type", "note", "User data has a type other than bool, int, float or str.",
    "OGRE stores it as a string.",
    "Nothing, if the game parses it.",
)
NO_EFFECT = Rule(
    "scene/no-effect", "note", "A value or element is ignored, and nothing is drawn otherwise for it.",
    "OGRE skips `<externals>`, resource locations, a directional light's attenuation and a pose that repeats a node's.",
    "Add the resources to the game's resource paths. The rest needs nothing.",
)
EXTENSION_DATA = Rule(
    "scene/extension-data", "note", "The scene has elements that are not DotScene's.",
    "OGRE skips them. They are kept for the game that reads them.",
    "Nothing, unless one is a slip for a DotScene element.",
)
TERRAIN_GROUP = Rule(
    "scene/terrain-group", "note", "The scene has a `<terrainGroup>`.",
    "OGRE throws unless the application has created its `TerrainGlobalOptions`.",
    "Set terrain up before loading the scene.",
)
ROOT_TRANSFORM = Rule(
    "scene/root-transform", "note", "`<nodes>` has a transform of its own.",
    "It replaces the transform of the node that the scene is loaded under, and so moves all else on that node.",
    "Load the scene under a node of its own.",
)
NO_SHEAR = Rule(
    "scene/no-shear", "note", "A turned node lies below an unevenly scaled one.",
    "OGRE multiplies scales axis by axis, so the node is not sheared as it may be in a modelling tool.",
    "Apply the parent's scale before exporting.",
)
# fmt: on

# fmt: off
ENCODING = Rule(
    "xml/encoding", "note", "The file has a byte-order mark, or is UTF-16 or UTF-32.",
    "OGRE reads it. Loaders built on TinyXML or RapidXML refuse UTF-16.",
    "Save it as UTF-8.",
)
LEGACY_ENCODING = Rule(
    "xml/legacy-encoding", "warning", "The file is not UTF-8.",
    "OGRE keeps the bytes, so a name matches only a script or file name in the same encoding.",
    "Recode the file together with its material scripts and meshes.",
)
REPEATED_ATTRIBUTE = Rule(
    "xml/repeated-attribute", "warning", "An element has one attribute twice.",
    "OGRE takes the first and ignores the second.",
    "Remove one.",
)
BARE_CHARACTER = Rule(
    "xml/bare-character", "warning", "A value holds a bare `&` or `<`, or an entity that XML does not define.",
    "OGRE takes the characters literally. It expands no entity of a DTD.",
    "Write `&amp;` or `&lt;`.",
)
STRAY_TEXT = Rule(
    "xml/stray-text", "warning", "There is text before the declaration, after the root element, or among nodes.",
    "OGRE ignores it, and any second root element too.",
    "Remove it.",
)
MALFORMED_COMMENT = Rule(
    "xml/malformed-comment", "warning", "A comment holds `--`.",
    "OGRE accepts it, and most other XML tools refuse the file.",
    "Put a space between the hyphens.",
)
# fmt: on

LOADER_QUIRKS = frozenset(
    f"scene/{name}"
    for name in (
        "no-version",
        "duplicate-animation",
        "static-flag",
        "static-group",
        "camera-clipping",
        "plane-segments",
        "plane-axes",
        "late-target",
        "old-spelling",
        "ignored-element",
        "ignored-value",
        "ignored-animation",
        "missing-value",
        "unknown-word",
        "angle-unit",
        "axis-length",
        "facing",
        "axis-swap",
        "z-up",
        "object-pose",
        "look-space",
        "absolute-keyframes",
        "submesh-materials",
        "sky-switch",
        "manual-object",
        "renamed",
        "loose-object",
        "default-cone",
        "user-data-type",
        "no-effect",
        "extension-data",
        "terrain-group",
        "root-transform",
    )
)
"""What only OGRE's own DotScene loader minds. The other rules hold whichever code builds the scene."""
