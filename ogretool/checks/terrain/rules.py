"""The terrain rules."""

from ogretool.checks.rule import Rule

UNKNOWN_NEIGHBOUR = Rule(
    "terrain/unknown-neighbour",
    "error",
    "A link names a block that does not exist.",
    "The link is dropped when the level loads, so the real neighbour never loads from this side.",
    "Correct the name, or add the block. --fix does it where the other links tell which block is meant.",
)
DUPLICATE_BLOCK = Rule(
    "terrain/duplicate-block",
    "error",
    "Two blocks have one name, or two pages one slot.",
    "Every link to that name reaches one of them; the other never loads.",
    "Rename or remove one. In a table, --fix removes an exact copy, and restores the name that the neighbours use.",
)
SELF_LINK = Rule(
    "terrain/self-link",
    "error",
    "A block names itself as a neighbour.",
    "The real neighbour never loads, and the block can be turned off under the player.",
    "Name the neighbour, or nothing. A world that wraps around needs three blocks or more each way.",
)
ONE_WAY_LINK = Rule(
    "terrain/one-way-link",
    "error",
    "A link is not returned by the block that it names.",
    "Paging works in one direction only: on the way back a block never loads, and others stay on.",
    "Add the link back, or remove the stray one. --fix does it where the other links or the positions tell which.",
)
CONFLICTING_LINK = Rule(
    "terrain/conflicting-link",
    "error",
    "Links contradict each other: the link back names another block or lies in the wrong direction, "
    "one block lies in two directions, or a diagonal disagrees with its two straight steps.",
    "A far block is turned on in place of a near one.",
    "Correct the link that the message names. --fix does it where there is one answer.",
)
UNREACHABLE = Rule(
    "terrain/unreachable",
    "warning",
    "No chain of links leads to these blocks from the rest, or from --start.",
    "They load only after a teleport.",
    "Link them to the rest, or remove them.",
)
MISSING_LINK = Rule(
    "terrain/missing-link",
    "warning",
    "Two blocks touch, and neither names the other.",
    "A player at the border sees, and can walk into, a block that is off.",
    "Link them both ways, or write - for both to mark a deliberate wall.",
)
MISPLACED_BLOCK = Rule(
    "terrain/misplaced-block",
    "warning",
    "A block's position contradicts its links, or a page's stored position its file name.",
    "The block pages in by its links and is drawn at its position, which leaves a hole. OGRE moves a page to its slot.",
    "Move the block. If the whole world lies another way round, say so with --north.",
)
SEAM = Rule(
    "terrain/seam",
    "warning",
    "The heights along the shared edge of two linked meshes or pages differ.",
    "There is a crack in the ground. OGRE does not stitch pages that it loads from files.",
    "Give both edges the same heights. --seam-tolerance sets the gap that is let through.",
)
RESOLUTION_MISMATCH = Rule(
    "terrain/resolution-mismatch",
    "warning",
    "Two linked meshes or pages have different numbers of vertices along their shared edge.",
    "The edge can crack or sparkle between the coarser vertices. OGRE assumes one size for all pages of a group.",
    "Export both at one resolution.",
)
MISSING_MESH = Rule(
    "terrain/missing-mesh",
    "warning",
    "The mesh that a table names for a block cannot be found or read.",
    "The block cannot be created. Its seams are not checked.",
    "Correct the name, or give the folder of the meshes with -r.",
)
MISSING_LOD_MESH = Rule(
    "terrain/missing-lod-mesh",
    "warning",
    "A block's low-detail mesh cannot be found or read.",
    "The game has nothing to swap the block for in the distance.",
    "Correct the name, give the folder of the meshes with -r, or make them with `convert --simplify 25`.",
)
HEAVIER_LOD_MESH = Rule(
    "terrain/heavier-lod-mesh",
    "warning",
    "A block's low-detail mesh has more triangles than its mesh.",
    "The block costs more far away than near.",
    "The two names may be swapped; if not, `convert --simplify 25` makes new low-detail meshes.",
)
LOD_SEAM = Rule(
    "terrain/lod-seam",
    "note",
    "The edge of a block's low-detail mesh lies higher or lower than that of its mesh.",
    "A crack opens where the block meets a neighbour at the other level, unless a skirt hides it.",
    "`convert --simplify 25` makes low-detail meshes whose edges are those of the full ones.",
)
MISSING_PAGE = Rule(
    "terrain/missing-page",
    "warning",
    "A page that a scene names cannot be found or read.",
    "That part of the ground is not created. Its seams are not checked.",
    "Correct the page's element, or give the folder of the pages with -r.",
)
UNKNOWN_KEY = Rule(
    "terrain/unknown-key",
    "warning",
    "A node's user data is nearly, but not quite, one of the terrain's keys.",
    "It is not read, so the block lacks that link or low-detail mesh.",
    "Correct the spelling and the letter case.",
)

DOUBTFUL_NUMBER = Rule(
    "terrain/doubtful-number",
    "warning",
    "A table has a number such as `1.000`, and its other numbers do not show whether that is one or a thousand.",
    "Read the wrong way, the block is out of place by a factor of a thousand.",
    "Write the numbers without thousands separators, and with one decimal mark throughout.",
)
RULES = (
    DOUBTFUL_NUMBER,
    UNKNOWN_NEIGHBOUR, DUPLICATE_BLOCK, SELF_LINK, ONE_WAY_LINK, CONFLICTING_LINK, UNREACHABLE, MISSING_LINK,
    MISPLACED_BLOCK, SEAM, RESOLUTION_MISMATCH, MISSING_MESH, MISSING_LOD_MESH, HEAVIER_LOD_MESH, MISSING_PAGE,
    LOD_SEAM, UNKNOWN_KEY,
)  # fmt: skip
