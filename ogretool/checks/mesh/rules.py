"""The rules for meshes and skeletons, those that their readers report included."""

from ogretool.checks.rule import Rule

_REWRITE = "`ogretool convert OLD NEW.mesh`"
_MEASURE_ANEW = "Convert the mesh to `.mesh.xml` and back, which measures the bounds anew."

UNSUPPORTED_VERSION = Rule(
    "mesh/unsupported-version", "error", "A version that OGRE cannot load.",
    "OGRE throws. It reads mesh versions 1.10 to 1.100 and skeleton versions 1.10 and 1.80, and no Ogre-next file.",
    "Export the model again, or convert an Ogre-next mesh with that engine's OgreMeshTool.",
)  # fmt: skip
UNSUPPORTED_TYPE = Rule(
    "mesh/unsupported-type", "error", "A vertex type that the target release does not know.",
    "OGRE 1.12 throws on half floats and packed normals, with a misleading message about the vertex size.",
    "`ogretool convert OLD NEW.mesh --ogre 1.12` writes them as floats.",
)  # fmt: skip
OLD_VERSION = Rule(
    "mesh/old-version", "warning", "A version older than 1.8.",
    "OGRE 14.5 loads it and logs a warning. OGRE 14.6 throws, unless the application has asked for old formats.",
    f"{_REWRITE} writes the current version.",
    severity_in_14_6="error", severity_in_1_12="note",
)  # fmt: skip
CHUNK_LENGTH = Rule(
    "mesh/chunk-length", "warning", "A chunk whose stated length is too small, or runs past the file's end.",
    "OGRE 14.6 throws. Earlier releases go by the counts, and load it.",
    f"{_REWRITE} writes exact lengths; for a skeleton, name a `.skeleton` as the output.",
    severity_in_14_6="error", severity_in_1_12="note",
)  # fmt: skip
CHUNK_PAST_END = Rule(
    "mesh/chunk-past-end", "warning", "A chunk of a version 1.8 mesh whose stated length runs past the end.",
    "OGRE 14.6.2 logs a warning and loads it, and the development version throws. Earlier releases take no notice.",
    f"{_REWRITE} writes exact lengths.",
    severity_in_1_12="note",
)  # fmt: skip
BAD_INDEX = Rule(
    "mesh/bad-index", "error", "An index that names no vertex, submesh, pose or bone.",
    "OGRE throws on some, and checks most not at all: it draws garbage, or reads past a buffer and crashes.",
    f"Export the model again. If only an edge list is at fault, {_REWRITE} leaves it out.",
)  # fmt: skip
NON_FINITE = Rule(
    "mesh/non-finite", "error", "A position that is infinite or not a number.",
    "The triangles vanish or span the screen, and bounds that OGRE makes from them fail an assertion.",
    "Remove the vertices in the modelling tool, and look for a zero scale on the object.",
)  # fmt: skip
NON_FINITE_ATTRIBUTE = Rule(
    "mesh/non-finite-attribute", "warning", "A normal, tangent, UV or pose value that is infinite or not a number.",
    "OGRE loads it in silence, and draws black or flickering pixels there.",
    "`convert --normals ANGLE` and `--tangents` make those anew. For a UV or a pose, export the model again.",
)  # fmt: skip
BAD_BOUNDS = Rule(
    "mesh/bad-bounds", "error", "Stored bounds that are inside out or not finite.",
    "OGRE fails an assertion where those are built in, and otherwise culls the mesh wrongly.",
    _MEASURE_ANEW,
)  # fmt: skip
SMALL_BOUNDS = Rule(
    "mesh/small-bounds", "warning", "Stored bounds that cut off geometry, or none at all.",
    "OGRE culls by the stored box, so the mesh vanishes while part of it is still in view.",
    _MEASURE_ANEW,
)  # fmt: skip
SMALL_RADIUS = Rule(
    "mesh/small-radius", "note", "A stored radius that does not reach every vertex from the origin.",
    "OGRE picks the lights of an entity and its level of detail by that sphere, so a near light may be left out.",
    "Convert the mesh to `.mesh.xml`, remove its `<stored_bounds>`, and convert it back.",
)  # fmt: skip
EMPTY = Rule(
    "mesh/empty", "warning", "A mesh without submeshes, or a submesh without vertices or positions.",
    "OGRE draws nothing there.",
    "Remove the empty part, or export the model again with its geometry selected.",
)  # fmt: skip
PARTIAL_PRIMITIVE = Rule(
    "mesh/partial-primitive", "warning", "Indices that end in the middle of a triangle or line.",
    "OGRE leaves the last ones undrawn.",
    "Look for a missing index in the code or exporter that made the mesh.",
)  # fmt: skip
DEGENERATE_TRIANGLES = Rule(
    "mesh/degenerate-triangles", "note", "Triangles without area in a triangle list.",
    "OGRE draws nothing for them. They cost time, and can spoil tangents, stencil shadows and collision shapes.",
    "`convert --optimize` drops those with two corners in one place. Dissolve the others in the modelling tool.",
)  # fmt: skip
COLOUR_ORDER = Rule(
    "mesh/colour-order", "warning", "Vertex colours whose channels OGRE's releases read in different orders.",
    "OGRE 1.12 and 14 disagree on red and blue in the untyped colour of early files, and on big-endian colours.",
    f"{_REWRITE} settles big-endian colours. Export a model with untyped ones again.",
)  # fmt: skip
TEXTURE_ALIAS = Rule(
    "mesh/texture-alias", "warning", "Texture aliases on a submesh.",
    "OGRE logs that they are not supported any more. OGRE 14 draws the material's own textures.",
    "Give the submesh a material of its own that names the textures.",
)  # fmt: skip
LOD_ORDER = Rule(
    "mesh/lod-order", "warning", "Levels of detail that are out of order.",
    "OGRE takes the levels to be sorted, and so never shows some of them.",
    "Make distances rise, and pixel counts fall, from level to level. `convert --lod 50,25,10` makes new levels.",
)  # fmt: skip
BAD_ANIMATION = Rule(
    "mesh/bad-animation", "error", "Vertex animations that OGRE refuses.",
    "OGRE throws on a repeated name, on two tracks for one target, on a target without vertices of its own, "
    "on morph and pose tracks for the same vertices, and on morph keys that do not fit their vertex buffer.",
    "Rename or merge the animations, and export either shape keys or morphs. `convert` lays the buffers out anew.",
)  # fmt: skip
BAD_SKELETON = Rule(
    "mesh/bad-skeleton", "error", "A skeleton that OGRE cannot load.",
    "OGRE throws on a damaged file, a repeated bone or animation name, two tracks for one bone, a missing base "
    "animation, a gap in the handles or more than 256 bones. A mesh that links to it is not animated.",
    "Export the skeleton again.",
)  # fmt: skip
BAD_PARENT = Rule(
    "mesh/bad-bone-parent", "error", "A bone that is its own ancestor, or has two parents.",
    "OGRE 14.5 crashes on a bone that is its own parent, and 14.6 throws. Both throw on a second parent.",
    "Convert the skeleton, which leaves that parent out; or export it again.",
)  # fmt: skip
BONE_ORDER = Rule(
    "mesh/bone-order", "warning", "A binary skeleton that does not list its bones in the order of their handles.",
    "OGRE up to 14.5 loads it. OGRE 14.6 throws.",
    "Convert the skeleton, which sorts them.",
    severity_in_14_6="error", severity_in_1_12="note",
)  # fmt: skip
BONE_KEYS = Rule(
    "mesh/bone-keys", "warning", "A bone or key that is not finite, or a key outside its animation's length.",
    "Vertices that follow such a bone vanish. A key before 0 or after the length is never reached.",
    "Export the skeleton again, or mend it as XML.",
)  # fmt: skip
MISSING_BONE = Rule(
    "mesh/missing-bone", "error", "A bone weight for a bone that the skeleton does not have.",
    "OGRE reads past the end of the bone matrices when it animates the mesh: wild vertices, or a crash.",
    "Export the mesh and its skeleton together.",
)  # fmt: skip
BAD_WEIGHTS = Rule(
    "mesh/bad-weights", "warning", "Bone weights that are negative or not finite, or that add up to zero.",
    "OGRE divides a vertex's weights by their sum, and so throws the vertex far off or loses it.",
    "Normalise and clean the weights in the modelling tool.",
)  # fmt: skip
UNNORMALISED_WEIGHTS = Rule(
    "mesh/unnormalised-weights", "note", "Bone weights that do not add up to 1.",
    "OGRE scales them to add up to 1, so a partly weighted vertex follows its bones fully.",
    "Normalise the weights in the modelling tool.",
)  # fmt: skip
TOO_MANY_WEIGHTS = Rule(
    "mesh/too-many-weights", "warning", "More than four bone weights on a vertex.",
    "OGRE keeps the four largest and logs a warning.",
    "Limit the weights to four a vertex in the modelling tool.",
)  # fmt: skip
UNWEIGHTED_VERTICES = Rule(
    "mesh/unweighted-vertices", "warning", "Vertices without a bone weight among others that have some.",
    "OGRE logs a warning, and moves them with whichever bone comes first.",
    "Give every vertex a weight.",
)  # fmt: skip
UNUSED_DATA = Rule(
    "mesh/unused-data", "warning", "Elements, names, weights or statements that belong to nothing.",
    "OGRE passes over them in silence.",
    "Remove them, or declare what they belong to.",
)  # fmt: skip
UNKNOWN_CHUNK = Rule(
    "mesh/unknown-chunk", "warning", "Bytes after the mesh that are no known chunk.",
    "OGRE stops reading the mesh there.",
    f"{_REWRITE} leaves them out.",
)  # fmt: skip
CUT_SHORT = Rule(
    "mesh/cut-short", "warning", "An old mesh that ends between two chunks, well before its stated length.",
    "OGRE loads what is there. Names, edge lists, poses or animations may be gone.",
    f"Restore the file. If nothing is missing, {_REWRITE} writes exact lengths.",
)  # fmt: skip
WRONG_COUNT = Rule(
    "mesh/wrong-count", "warning", "A count in XML that differs from the elements present.",
    "OgreXMLConverter goes by the elements, but drops geometry whose vertexcount is 0 or absent, and trusts numfaces.",
    "Correct the count, or convert the file with ogretool.",
)  # fmt: skip
NARROW_INDICES = Rule(
    "mesh/narrow-indices", "warning", "Indices past 65535 in XML without use32bitindexes.",
    "OgreXMLConverter cuts them to 16 bits in silence: 65538 becomes 2.",
    'Set use32bitindexes="true", or convert the file with ogretool.',
)  # fmt: skip
DECIMAL_COMMA = Rule(
    "mesh/decimal-comma", "warning", "Numbers written with a decimal comma.",
    "OgreXMLConverter stops reading a number at the comma: 1,5 becomes 1.",
    "Export with an English number format, or convert the file with ogretool.",
)  # fmt: skip
MISSING_MTL = Rule(
    "mesh/missing-mtl", "warning", "An OBJ that names a material library or material which is not there.",
    "OGRE never sees the OBJ. Converted, those faces are plain white.",
    "Put the .mtl file beside the OBJ, or name its folder with -r.",
)  # fmt: skip

RULES = tuple(rule for rule in list(globals().values()) if isinstance(rule, Rule))
