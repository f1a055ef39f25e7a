"""The rules about levels."""

from ogretool.checks.rule import Rule

# Faults that stop the reader

BAD_HEADER = Rule(
    "level/bad-header", "error", "The file is not a level of the Quake 3 family.",
    "ioquake3 refuses another version; OGRE's BSP plugin reads any bytes as a level, and crashes.",
    "Compile the map for Quake 3.",
)  # fmt: skip
BAD_LUMP = Rule(
    "level/bad-lump", "error", "A lump lies outside the file, is not whole records, or is empty though needed.",
    "ioquake3 refuses ragged and empty lumps, and reads past the end of a file that is cut off.",
    "Copy or compile the level again. `inspect --lumps` shows the directory.",
)  # fmt: skip
BAD_INDEX = Rule(
    "level/bad-index", "error", "A record names another that does not exist.",
    "Most indices are followed unchecked, and the engine crashes.",
    "Compile the level again. `inspect --lump NAME` shows the records.",
)  # fmt: skip
BAD_TREE = Rule(
    "level/bad-tree", "error", "The tree has a cycle or a shared branch.",
    "A cycle sends the engine into an endless loop.",
    "Compile the level again.",
)  # fmt: skip
BAD_FACE = Rule(
    "level/bad-face", "error", "A face has an unknown type, or a patch has an impossible size.",
    "ioquake3 stops loading with an error.",
    "Compile the level again. A patch has an odd number of control points, at least 3, each way.",
)  # fmt: skip
BAD_VISIBILITY = Rule(
    "level/bad-visibility", "error", "The visibility data is too short for the level's clusters.",
    "The engine reads past it: parts of the level vanish, or it crashes.",
    "Run the compiler's vis stage again.",
)  # fmt: skip
NOT_FINITE = Rule(
    "level/not-finite", "error", "A plane, a position or a model's box is NaN or infinite.",
    "It is used unchecked: collision and drawing go wrong, or the engine hangs.",
    "Find the degenerate brush or mesh, and compile again.",
)  # fmt: skip
BAD_ENTITY_TEXT = Rule(
    "level/bad-entity-text", "error", "The entity text cannot be parsed.",
    "The game stops with a G_ParseSpawnVars error.",
    "Each entity is a brace, pairs of quoted keys and values, and a brace. No value may start with one.",
)  # fmt: skip

# The level as a whole

VERSION = Rule(
    "level/version", "error", "The game that was asked for does not load this kind of level file.",
    "The engine refuses it.",
    "For Quake 3, convert it with `--bsp-version 46`. Without `--game`, it is judged as its own game's.",
)  # fmt: skip
OTHER_GAME = Rule(
    "level/other-game", "note", "The level is judged by the rules of another game than Quake 3.",
    "Its format, files, shader keywords, player starts and main limits are checked. Its other entities are not.",
    "If the game is the wrong one, name the right one with `--game`.",
)  # fmt: skip
UNKNOWN_FACE = Rule(
    "level/unknown-face", "warning", "A face is of a type that ogretool does not know, and is skipped.",
    "An engine that does not know it either skips it, or refuses the map.",
    "Compile the level again for a game that is known.",
)  # fmt: skip
TOO_MANY_MODELS = Rule(
    "level/too-many-models", "error", "There are more models than the game takes: 256 in Quake 3.",
    "ioquake3 stops loading with an error.",
    "Make fewer brush entities.",
)  # fmt: skip
RESERVED_MODEL = Rule(
    "level/reserved-model", "warning", "There are 255 or 256 models.",
    "The last two handles also stand for a box and a capsule, so those models collide wrongly.",
    "Keep to 254 models.",
)  # fmt: skip
TOO_MANY_FOGS = Rule(
    "level/too-many-fogs", "warning", "There are more than 31 fogs.",
    "The sort key has five bits for the fog, so faces get the wrong one.",
    "Merge fog brushes.",
)  # fmt: skip
TOO_MANY_AREAS = Rule(
    "level/too-many-areas", "warning", "There are more than 256 areas.",
    "The 32-byte area mask overflows, unchecked.",
    "Use fewer area portals.",
)  # fmt: skip
OVER_TOOL_LIMIT = Rule(
    "level/over-tool-limit", "warning", "A lump is larger than the original Quake 3 tools allow.",
    "ioquake3 loads it, but those tools, and engines that kept their limits, do not.",
    "Simplify the level, or ignore this rule.",
)  # fmt: skip
MEMORY = Rule(
    "level/memory", "warning", "The level is likely to need more than the default 128 MB.",
    "ioquake3 stops with a Hunk_Alloc error unless com_hunkMegs is raised.",
    "Use coarser lightmaps or a coarser light grid.",
)  # fmt: skip
LEAKED = Rule(
    "level/leaked", "warning", "There is no visibility data: the level leaks, or was never through vis.",
    "Everything is drawn from everywhere.",
    "Seal the leak and run the vis stage.",
)  # fmt: skip
UNLIT = Rule(
    "level/unlit", "warning", "There are no lightmaps and no light grid.",
    "The level is drawn flat, and players and items are not shaded.",
    "Run the light stage.",
)  # fmt: skip
LIGHT_GRID_SIZE = Rule(
    "level/light-grid-size", "warning", "The light grid does not fit the world's box.",
    "ioquake3 drops the grid, so players and items are lit evenly.",
    "Run the light stage again after changing the world or its `gridsize`.",
)  # fmt: skip
ONE_LIGHTMAP = Rule(
    "level/one-lightmap", "warning", "There is exactly one lightmap page.",
    "ioquake3's OpenGL 1 renderer reads a second one from whatever follows the lump.",
    "Add a second page.",
)  # fmt: skip
MISSING_LIGHTMAP = Rule(
    "level/missing-lightmap", "warning", "A face names a lightmap page that is neither in the level nor beside it.",
    "The face is lit by its vertex colours, with no message.",
    "Ship the images `maps/NAME/lm_0000.tga` and so on with the level, or light it again.",
)  # fmt: skip
UNPAIRED_PLANES = Rule(
    "level/unpaired-planes", "note", "Planes do not come in opposite pairs.",
    "The engine does not mind, but other tools take plane `n ^ 1` for the reverse of plane `n`.",
    "Write each plane's reverse next to it.",
)  # fmt: skip
LEAF_WITHOUT_AREA = Rule(
    "level/leaf-without-area", "note", "An open leaf is in no area.",
    "A player there is sent no other entity.",
    "Look for a sealed pocket there, or for an area portal that does not fill its doorway.",
)  # fmt: skip

# Faces and brushes

FACE_TOO_LARGE = Rule(
    "level/face-too-large", "error", "A face has more than 999 vertices or 5,997 indices.",
    "ioquake3 stops with an error when it first draws the face.",
    "Split the surface.",
)  # fmt: skip
POLYGON_TOO_LARGE = Rule(
    "level/polygon-too-large", "warning", "A polygon has more than 64 vertices.",
    "ioquake3's OpenGL 1 renderer cuts it short and gives it the default shader.",
    "Split the polygon.",
)  # fmt: skip
PATCH_TOO_LARGE = Rule(
    "level/patch-too-large", "error", "A patch has more than 1,024 control points or collision facets.",
    "ioquake3 stops loading with an error.",
    "Split the patch. Keep each side to 31 control points.",
)  # fmt: skip
BAD_VERTEX = Rule(
    "level/bad-vertex", "warning", "A drawn vertex has a NaN or infinite normal or UV.",
    "The face is drawn with smeared or flickering texels.",
    "Find the degenerate face, and compile again.",
)  # fmt: skip
BAD_FOG = Rule(
    "level/bad-fog", "warning", "A face names a fog, or a fog names a side, that does not exist.",
    "It is used unchecked, and the fog is drawn wrongly.",
    "Compile the level again.",
)  # fmt: skip
BRUSH_SIDE_ORDER = Rule(
    "level/brush-side-order", "warning", "A brush's first six sides are not -X, +X, -Y, +Y, -Z, +Z.",
    "ioquake3 takes the brush's box from those sides, so things fall through it.",
    "Write the six axial sides first, adding those that the brush lacks.",
)  # fmt: skip
MISSING_BEVELS = Rule(
    "level/missing-bevels", "warning", "A slanted brush has no bevel planes on its edges.",
    "Boxes are swept by pushing planes outwards, so players hit invisible wedges.",
    "Add a plane along each slanted edge, parallel to an axis, wherever one touches the brush.",
)  # fmt: skip

# Entities

NO_WORLDSPAWN = Rule(
    "level/no-worldspawn", "error", "The first entity is not worldspawn.",
    "The game stops with an error.",
    "Put worldspawn first.",
)  # fmt: skip
ENTITY_TOO_LONG = Rule(
    "level/entity-too-long", "error", "An entity has more than 64 keys or 4,096 characters, or a token of 1,024.",
    "The game stops with an error, or cuts the token short and misreads the rest.",
    "Remove keys, or shorten values.",
)  # fmt: skip
TOO_MANY_ENTITIES = Rule(
    "level/too-many-entities", "error", "The entities overflow the game's slots or its pool of strings.",
    "The game stops with a G_Spawn or G_Alloc error.",
    "Use fewer entities, or shorter names.",
)  # fmt: skip
UNTERMINATED_ENTITIES = Rule(
    "level/unterminated-entities", "warning", "The entity text does not end in a NUL byte.",
    "The parser runs on into whatever follows it in memory.",
    "Extract the text, and put it back with `convert --entities`.",
)  # fmt: skip
MISSING_MODEL = Rule(
    "level/missing-model", "error", "An entity names a brush model that the level does not have.",
    "The game stops with a CM_InlineModel error.",
    "Correct the `model` key, or compile the level again.",
)  # fmt: skip
MISSING_KEY = Rule(
    "level/missing-key", "error", "A mover or trigger has no brush model, or a speaker no `noise`.",
    "The game stops with an error when it spawns the entity.",
    "Make the mover or trigger of brushes and compile the level again; name the speaker's sound.",
)  # fmt: skip
UNKNOWN_CLASS = Rule(
    "level/unknown-class", "warning", "An entity's class is nearly, but not quite, one of the game's.",
    "The stock game logs that it has no spawn function, and leaves the entity out. A mod may know it.",
    "Correct the spelling and the letter case.",
)  # fmt: skip
MISREAD_VALUE = Rule(
    "level/misread-value", "warning", "An entity's origin is not three numbers, or a quote is missing.",
    "The game silently takes 0 for what it cannot read, and loses the key after a missing quote.",
    "Write each pair as `\"origin\" \"0 64 24\"`.",
)  # fmt: skip
NO_PLAYER_START = Rule(
    "level/no-player-start", "error", "There is no player start, such as info_player_deathmatch.",
    "The map loads, then stops with an error when a player joins.",
    "Add a player start.",
)  # fmt: skip
MOD_START = Rule(
    "level/mod-start", "note", "The only player starts seem to be of a mod's classes.",
    "The stock game stops with an error when a player joins. The mod may not.",
    "Add one of the stock game's starts if the map is meant for that too.",
)  # fmt: skip
NO_CLASSNAME = Rule(
    "level/no-classname", "warning", "An entity has no classname.",
    "The game drops it.",
    "Give it a classname, or remove it.",
)  # fmt: skip
REPEATED_KEY = Rule(
    "level/repeated-key", "warning", "An entity has a key twice, with different values.",
    "Its fields take the last value, but look-ups by name take the first.",
    "Keep one.",
)  # fmt: skip
DANGLING_TARGET = Rule(
    "level/dangling-target", "warning", "A target names no entity, or an entity that needs one has none.",
    "Nothing is triggered: a jump pad is removed, and a teleporter leads nowhere.",
    "Correct the `target`, or give an entity that `targetname`.",
)  # fmt: skip
ITEM_IN_SOLID = Rule(
    "level/item-in-solid", "error", "An item's box is inside a brush.",
    "The game prints `startsolid` and removes the item.",
    "Move it 16 units clear of walls and floors, or set its suspended flag.",
)  # fmt: skip
OPTIONAL_ITEM_IN_SOLID = Rule(
    "level/optional-item-in-solid", "warning", "An item that only some game types or mods have is inside a brush.",
    "A game that spawns the item prints `startsolid` and removes it.",
    "Move it 16 units clear of walls and floors, or set its suspended flag.",
)  # fmt: skip
START_IN_SOLID = Rule(
    "level/start-in-solid", "warning", "A player who spawns here is inside a brush.",
    "The player is stuck.",
    "Move the start so that a box of 30 x 30 x 56 units is clear.",
)  # fmt: skip
OVER_VOID = Rule(
    "level/over-void", "warning", "A player start or an item has nothing to stand on.",
    "It falls out of the level.",
    "Move it over a floor. An item can be suspended instead.",
)  # fmt: skip

# Shaders and images

MISSING_SHADER = Rule(
    "level/missing-shader", "error", "A drawn face's shader is neither in a script nor an image.",
    "The face is drawn with the default grid.",
    "Add the image or the script, or point `-r` at the game's folder.",
)  # fmt: skip
MISSING_IMAGE = Rule(
    "level/missing-image", "error", "An image that a shader script names is missing.",
    "The whole shader becomes the default grid.",
    "Add the image, or correct its name in the script.",
)  # fmt: skip
BAD_SHADER = Rule(
    "level/bad-shader", "warning", "The engine gives up on a shader, or on a whole script.",
    "An unknown keyword, a value too many, an image name past 63 bytes or the lack of any stage makes the shader "
    "the default grid. A script with unbalanced braces is skipped.",
    "Correct the script at the line given.",
)  # fmt: skip
FATAL_SHADER = Rule(
    "level/fatal-shader", "error", "A stage has a fifth `tcMod`, or a wave that the engine cannot compute.",
    "ioquake3 stops the map with an error: for the `tcMod` as it loads, for the wave once the shader is in view.",
    "Keep four `tcMod` lines; one `tcMod transform` can stand for several. Use `noise` only in `rgbGen`.",
)  # fmt: skip
FATAL_IMAGE = Rule(
    "level/fatal-image", "error", "A TGA or BMP image of a kind that ioquake3 does not know, or a very wide image.",
    "It stops the map with an error. It reads TGA images of 24 or 32 bits, and grey ones that are not run-length "
    "encoded. From a width of 4,096, its OpenGL 1 renderer needs both sides to be powers of two.",
    "Save the image as a true-colour TGA, a JPEG or a PNG, under that format's suffix.",
)  # fmt: skip
UNLOADABLE_IMAGE = Rule(
    "level/unloadable-image", "error", "A JPEG or PNG image that ioquake3 cannot decode, such as a CMYK one.",
    "It takes the image for missing, so the whole shader becomes the default grid.",
    "Save the image in RGB with 8 bits, under its format's suffix.",
)  # fmt: skip
UNDECODED_IMAGE = Rule(
    "level/undecoded-image", "note", "An image is of a type that the game loads and ogretool does not: CRN or KTX.",
    "The game draws it. A conversion gives it a placeholder.",
    "To convert the level, give the game's source images with `-r`.",
)  # fmt: skip
LONG_NAME = Rule(
    "level/long-name", "warning", "A shader's name has more than 63 bytes.",
    "The engine cuts the names of a level's shaders there, and so never finds this one.",
    "Shorten the name, and compile the level again.",
)  # fmt: skip
SHADER_DEFINED_TWICE = Rule(
    "level/shader-defined-twice", "note", "A shader has different definitions.",
    "The script in the pk3 of lowest priority wins, so a newer pk3 does not override a shader by name.",
    "Keep one definition, or replace the whole script by one of the same path.",
)  # fmt: skip
TOO_MANY_SHADERS = Rule(
    "level/too-many-shaders", "error", "There are over 2,048 images, or 16,384 pairs of shader and lightmap.",
    "ioquake3 stops with an error, or draws the default shader.",
    "Use fewer images or fewer lightmap pages.",
)  # fmt: skip

# OGRE's BSP plugin

OGRE_PLUGIN_FAILS = Rule(
    "level/ogre-plugin-fails", "error", "OGRE's BSP plugin cannot load or draw the level.",
    "It throws or crashes.",
    "Convert the level to a scene, or remove what the message names.", on_request=True,
)  # fmt: skip
OGRE_PLUGIN_DIFFERS = Rule(
    "level/ogre-plugin-differs", "warning", "OGRE's BSP plugin shows the level otherwise than Quake 3.",
    "It skips or misreads part of the level.",
    "Convert the level to a scene, or remove what the message names.", on_request=True,
)  # fmt: skip
