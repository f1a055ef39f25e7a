"""The rules for meshes and skeletons, those that their readers report included."""

from ogretool.checks.rule import Rule

_REWRITE = "`ogretool convert OLD NEW.mesh`"
_EXPORT_AGAIN = "Export the model again."

UNSUPPORTED_VERSION = Rule(
    "mesh/unsupported-version", "error", "a version that OGRE cannot load",
    "Throws. OGRE reads mesh versions 1.10 to 1.100 and skeleton versions 1.10 and 1.80, and no Ogre-next file.",
    "Export the model again, or convert an Ogre-next mesh with that engine's OgreMeshTool.",
)  # fmt: skip
UNSUPPORTED_TYPE = Rule(
    "mesh/unsupported-type", "error", "a vertex type that the target release does not know",
    "OGRE 1.12 throws on half floats and packed normals, with a misleading message about the vertex size.",
    "`ogretool convert OLD NEW.mesh --ogre 1.12` writes them as floats.",
)  # fmt: skip
OLD_VERSION = Rule(
    "mesh/old-version", "note", "a version older than 1.8",
    "OGRE 14.5 loads it and logs a warning. Later releases read it only if the application asks them to.",
    f"{_REWRITE} writes the current version.",
)  # fmt: skip
BAD_INDEX = Rule(
    "mesh/bad-index", "error", "an index that names no vertex, submesh, pose or bone",
    "Throws on some, and checks most not at all: it draws garbage, or reads past a buffer and crashes.",
    f"{_EXPORT_AGAIN} If only an edge list is at fault, {_REWRITE} leaves it out.",
)  # fmt: skip
NON_FINITE = Rule(
    "mesh/non-finite", "error", "a position that is infinite or not a number",
    "Loads it in silence. The triangles vanish or span the screen, and bounds made from them fail an assertion.",
    "Remove the vertices in the modelling tool, and look for a zero scale on the object.",
)  # fmt: skip
NON_FINITE_ATTRIBUTE = Rule(
    "mesh/non-finite-attribute", "warning", "a normal, tangent, UV or pose value that is infinite or not a number",
    "Loads it in silence, and draws black or flickering pixels there.",
    "Remove faces without area, recalculate normals and tangents, and export again.",
)  # fmt: skip
BAD_BOUNDS = Rule(
    "mesh/bad-bounds", "error", "stored bounds that are inside out or not finite",
    "Fails an assertion where those are built in, and otherwise culls the mesh wrongly.",
    "Convert the mesh to `.mesh.xml` and back, which measures the bounds anew.",
)  # fmt: skip
SMALL_BOUNDS = Rule(
    "mesh/small-bounds", "warning", "stored bounds that cut off geometry, or none at all",
    "Culls by the stored box, so the mesh vanishes while part of it is still in view.",
    "Convert the mesh to `.mesh.xml` and back, which measures the bounds anew.",
)  # fmt: skip
SMALL_RADIUS = Rule(
    "mesh/small-radius", "note", "a stored radius that does not reach every vertex from the origin",
    "Picks the lights of an entity and its level of detail by that sphere, so a near light may be left out.",
    "Convert the mesh to `.mesh.xml` and back, which measures the bounds anew.",
)  # fmt: skip
EMPTY = Rule(
    "mesh/empty", "warning", "a mesh without submeshes, or a submesh without vertices or positions",
    "Draws nothing there.",
    "Remove the empty part, or export the model again with its geometry selected.",
)  # fmt: skip
PARTIAL_PRIMITIVE = Rule(
    "mesh/partial-primitive", "warning", "indices that end in the middle of a triangle or line",
    "Leaves the last ones undrawn.",
    "Look for a missing index in the code or exporter that made the mesh.",
)  # fmt: skip
DEGENERATE_TRIANGLES = Rule(
    "mesh/degenerate-triangles", "note", "triangles without area in a triangle list",
    "Draws nothing for them. They cost time, and can spoil tangents, stencil shadows and collision shapes.",
    "Merge doubled vertices and dissolve degenerate faces in the modelling tool.",
)  # fmt: skip
COLOUR_ORDER = Rule(
    "mesh/colour-order", "warning", "vertex colours whose channels OGRE's releases read in different orders",
    "OGRE 1.12 and 14 disagree on red and blue in the untyped colour of early files, and on big-endian colours.",
    f"{_REWRITE} settles big-endian colours. Export a model with untyped ones again.",
)  # fmt: skip
TEXTURE_ALIAS = Rule(
    "mesh/texture-alias", "warning", "texture aliases on a submesh",
    "Logs that they are not supported any more. OGRE 14 draws the material's own textures.",
    "Give the submesh a material of its own that names the textures.",
)  # fmt: skip
LOD_ORDER = Rule(
    "mesh/lod-order", "warning", "levels of detail that are out of order",
    "Takes the levels to be sorted, and so never shows some of them.",
    "Make distances rise, and pixel counts fall, from each level to the next.",
)  # fmt: skip
BAD_ANIMATION = Rule(
    "mesh/bad-animation", "error", "vertex animations that OGRE refuses",
    "Throws on a repeated name, on two tracks for one target, on a target without vertices of its own, "
    "and on morph and pose tracks for the same vertices.",
    "Rename or merge the animations, and export either shape keys or morphs.",
)  # fmt: skip
BAD_SKELETON = Rule(
    "mesh/bad-skeleton", "error", "a skeleton that OGRE cannot load",
    "Throws on a damaged file, a repeated bone or animation name, a gap in the handles or more than 256 bones. "
    "A mesh that links to it is not animated.",
    "Export the skeleton again.",
)  # fmt: skip
MISSING_BONE = Rule(
    "mesh/missing-bone", "error", "a bone weight for a bone that the skeleton does not have",
    "Reads past the end of the bone matrices when it animates the mesh: wild vertices, or a crash.",
    "Export the mesh and its skeleton together.",
)  # fmt: skip
BAD_WEIGHTS = Rule(
    "mesh/bad-weights", "warning", "bone weights that are negative or not finite, or that add up to zero",
    "Divides a vertex's weights by their sum, and so throws the vertex far off or loses it.",
    "Normalise and clean the weights in the modelling tool.",
)  # fmt: skip
UNNORMALISED_WEIGHTS = Rule(
    "mesh/unnormalised-weights", "note", "bone weights that do not add up to 1",
    "Scales them to add up to 1, so a partly weighted vertex follows its bones fully.",
    "Normalise the weights in the modelling tool.",
)  # fmt: skip
TOO_MANY_WEIGHTS = Rule(
    "mesh/too-many-weights", "warning", "more than four bone weights on a vertex",
    "Keeps the four largest and logs a warning.",
    "Limit the weights to four a vertex in the modelling tool.",
)  # fmt: skip
UNWEIGHTED_VERTICES = Rule(
    "mesh/unweighted-vertices", "warning", "vertices without a bone weight among others that have some",
    "Logs a warning, and moves them with whichever bone comes first.",
    "Give every vertex a weight.",
)  # fmt: skip
UNUSED_DATA = Rule(
    "mesh/unused-data", "warning", "elements, names, weights or statements that belong to nothing",
    "Passes over them in silence.",
    "Remove them, or declare what they belong to.",
)  # fmt: skip
UNKNOWN_CHUNK = Rule(
    "mesh/unknown-chunk", "warning", "bytes after the mesh that are no known chunk",
    "Stops reading the mesh there.",
    f"{_REWRITE} leaves them out.",
)  # fmt: skip
CUT_SHORT = Rule(
    "mesh/cut-short", "warning", "an old mesh that ends between two chunks, well before its stated length",
    "Loads what is there. Names, edge lists, poses or animations may be gone.",
    f"Restore the file. If nothing is missing, {_REWRITE} writes exact lengths.",
)  # fmt: skip
WRONG_COUNT = Rule(
    "mesh/wrong-count", "warning", "a count in XML that differs from the elements present",
    "OgreXMLConverter goes by the elements, but drops geometry whose vertexcount is 0 or absent, and trusts numfaces.",
    "Correct the count, or convert the file with ogretool.",
)  # fmt: skip
NARROW_INDICES = Rule(
    "mesh/narrow-indices", "warning", "indices past 65535 in XML without use32bitindexes",
    "OgreXMLConverter cuts them to 16 bits in silence: 65538 becomes 2.",
    'Set use32bitindexes="true", or convert the file with ogretool.',
)  # fmt: skip
DECIMAL_COMMA = Rule(
    "mesh/decimal-comma", "warning", "numbers written with a decimal comma",
    "OgreXMLConverter stops reading a number at the comma: 1,5 becomes 1.",
    "Export with an English number format, or convert the file with ogretool.",
)  # fmt: skip
MISSING_MTL = Rule(
    "mesh/missing-mtl", "warning", "an OBJ that names a material library or material which is not there",
    "Never sees the OBJ. Converted, those faces are plain white.",
    "Put the .mtl file beside the OBJ, or name its folder with -r.",
)  # fmt: skip

RULES = tuple(rule for rule in list(globals().values()) if isinstance(rule, Rule))
