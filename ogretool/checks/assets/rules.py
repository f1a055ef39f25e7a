"""The rules about files, references, scripts, images and budgets."""

from typing import Any

from ogretool.checks.rule import Rule
from ogretool.core.findings import Severity

_ADD_PLACE = "Correct the name, add the file, or name its folder with -r or in `resources`."
_rules: list[Rule] = []


def _rule(name: str, severity: Severity, summary: str, engine: str, fix: str, **more: Any) -> Rule:
    _rules.append(Rule(name, severity, summary, engine, fix, **more))
    return _rules[-1]


_rule(
    "file/unreadable", "error", "The file is damaged, or is not what its name says.",
    "OGRE and ioquake3 throw, crash or load garbage, depending on where the damage is.",
    "Export it again, or restore it from version control.",
)  # fmt: skip
_rule(
    "file/over-limit", "error", "The file is past one of the safety limits, so it was not checked.",
    "The engine would need a great deal of memory or time for it.",
    "If the file is meant to be that large, raise the limit with --max.",
)  # fmt: skip
_rule(
    "file/lfs-pointer", "error", "A Git LFS pointer stands in place of the asset.",
    "The engine reads the pointer's three lines of text as the asset, and fails.",
    "Run `git lfs pull`. On GitHub Actions, check out with `lfs: true`.",
)  # fmt: skip
_rule(
    "file/unread-content", "note", "The file holds content that ogretool does not read, so that was not checked.",
    "The engine may use it, or skip it.",
    "Nothing, if it is meant. A conversion leaves it out.",
)  # fmt: skip
_rule(
    "file/linked-folder", "note", "A linked folder that leads outside was not followed, so its files were left out.",
    "OGRE follows it.",
    "Name that folder too, or give it with -r.",
)  # fmt: skip
NOT_CHECKED = _rule(
    "file/not-checked", "note", "The file is OGRE's, but of a kind that ogretool does not check by itself.",
    "Whatever it does with any such file.", "Nothing. For a shader source or a font, check the script that names it.",
)  # fmt: skip
UNRELATED = _rule(
    "file/unrelated", "note", "The file has the suffix of an asset, but belongs to another program.",
    "OGRE would not load it.",
    "Nothing, unless it was meant for OGRE. `exclude` hides it.",
)  # fmt: skip

MISSING_MESH = _rule(
    "reference/missing-mesh", "error", "A mesh file is in no resource place.",
    "OGRE logs an error and leaves the entity out of the scene.", _ADD_PLACE,
)  # fmt: skip
MISSING_SKELETON = _rule(
    "reference/missing-skeleton", "error", "A mesh's skeleton file is in no resource place.",
    "OGRE logs an error, and the mesh cannot be animated.", _ADD_PLACE,
)  # fmt: skip
MISSING_MATERIAL = _rule(
    "reference/missing-material", "error", "No script defines a material that a scene or script names.",
    "OGRE logs an error and draws the object plain white. For a sky, it throws.",
    "Correct the name, define the material, or name its script's folder with -r or in `resources`.",
)  # fmt: skip
MISSING_MESH_MATERIAL = _rule(
    "reference/missing-mesh-material", "warning", "No script defines a material that a mesh names.",
    "OGRE logs a warning and draws the submesh plain white, unless its entity is given another material.",
    "Define the material, name its script's folder with -r or in `resources`, or export the mesh again.",
)  # fmt: skip
NO_MATERIAL = _rule(
    "reference/no-material", "warning", "A submesh's material has an empty name.",
    "OGRE draws it plain white, unless its entity is given a material. Before 14.6 it logs a warning.",
    "Give it a material and export it again, or name `BaseWhite`.",
)  # fmt: skip
MISSING_TEXTURE = _rule(
    "reference/missing-texture", "error", "An image that a material names is in no resource place.",
    "OGRE logs an error and draws the layer blank, or striped yellow and black.", _ADD_PLACE,
)  # fmt: skip
RUN_TIME_TEXTURE = _rule(
    "reference/run-time-texture", "note", "A texture's name has no extension, and no file is like it.",
    "OGRE uses the texture of that name if the application has made one, such as a render target.",
    "Nothing, if the application makes it.",
)  # fmt: skip
MISSING_PARTICLE_SYSTEM = _rule(
    "reference/missing-particle-system", "error", "No script defines a particle system's template.",
    "OGRE logs an error and leaves the particle system out of the scene.",
    "Correct the name, or add the .particle script that defines it.",
)  # fmt: skip
MISSING_PROGRAM = _rule(
    "reference/missing-program", "error", "A GPU program, a source file, a sampler or shared_params are missing.",
    "OGRE logs an error, and draws the pass without it or not at all.",
    "Correct the name, or add the script or source file. Ignore the rule for programs that are made in code.",
)  # fmt: skip
MISSING_COMPOSITOR = _rule(
    "reference/missing-compositor", "error", "No script defines the compositor that a `texture_ref` names.",
    "OGRE throws when the compositor with the reference is first enabled.",
    "Correct the name, or add the script that defines it.",
)  # fmt: skip
MISSING_FONT = _rule(
    "reference/missing-font", "error", "No script defines a font, or its TrueType file is in no resource place.",
    "OGRE throws: for the font while it reads the overlay, and for the file when the text is first shown.",
    "Correct the name, add the .fontdef script or the file, or name its folder with -r or in `resources`.",
)  # fmt: skip
MISSING_TEMPLATE = _rule(
    "reference/missing-template", "error", "No script defines the overlay element that another is copied from.",
    "OGRE throws while it reads the overlay.", "Correct the name, or add the script that defines it.",
)  # fmt: skip
DEFINED_TOO_LATE = _rule(
    "reference/defined-too-late", "error", "A script names something that OGRE has not read yet.",
    "OGRE takes it for missing. It reads .program files first, then .material, .particle, .compositor, .os, .fontdef "
    "and .overlay, each from the top.",
    "Move the definition above its use, or into a kind of script that is read earlier.",
)  # fmt: skip
ORDER_OF_FILES = _rule(
    "reference/order-of-files", "note", "A script needs another of its kind and folder to be read first.",
    "OGRE reads them in the order that the file system lists them, which differs between machines.",
    "Move the definition into the script that uses it, or into a kind that is read earlier, such as .program.",
)  # fmt: skip
MISSING_IMPORT = _rule(
    "reference/missing-import", "error", "A script imports a file that is in no resource place.",
    "OGRE logs an error, and defines the script's materials without what they inherit.", _ADD_PLACE,
)  # fmt: skip
MISSING_LEVEL_DATA = _rule(
    "reference/missing-level-data", "warning", "The side file of a converted level is in no resource place.",
    "OGRE does not need it, but the scene cannot be compiled back into the level that it came from.",
    "Keep the file beside the scene, or convert the level again.",
)  # fmt: skip
WRONG_CASE = _rule(
    "reference/wrong-case", "error", "A file exists only in another letter case.",
    "OGRE finds it on Windows, and takes it for missing on Linux and Android.",
    "Spell the name as the file does, or rename the file.",
)  # fmt: skip
WRONG_FOLDER = _rule(
    "reference/wrong-folder", "error", "A file exists only in another folder.",
    "OGRE does not search subfolders, nor drop the folders from a name: it takes the file for missing.",
    "Name the file without its folder, and make that folder a resource place with -r or in `resources`.",
)  # fmt: skip
PARENT_FOLDER = _rule(
    "reference/parent-folder", "warning", "A name reaches its file through `../`.",
    "OGRE 14 follows it from a folder, but not in a zip. OGRE 1.12 does not find the file.",
    "Use the file's name alone: its folder is a resource location already.",
    severity_in_1_12="error",
)  # fmt: skip
RESOURCES_CFG = _rule(
    "reference/resources-cfg", "note", "The folder that was checked holds a `resources.cfg`.",
    "OGRE loads only the locations that it lists. A check of the whole folder also sees files that the game never "
    "loads, and finds names that the game does not.",
    "Give the `resources.cfg` as the path to check.",
)  # fmt: skip
BACKSLASH = _rule(
    "reference/backslash", "warning", "A file's name has a backslash between its folders.",
    "OGRE finds it on Windows. Elsewhere a backslash is part of the file's name.",
    "Use forward slashes, or no folder at all.",
)  # fmt: skip
UNCOMPILED = _rule(
    "reference/uncompiled", "error", "A mesh or skeleton exists only in its XML form.",
    "OGRE loads only the binary form, and takes the file for missing.",
    "Run `ogretool convert thing.mesh.xml thing.mesh`, or the same for a skeleton.",
)  # fmt: skip
MISSING_UV_SET = _rule(
    "reference/missing-uv-set", "warning", "A material needs a set of texture coordinates that the mesh lacks.",
    "The whole submesh takes the colour of one texel, or the texture is laid out by another set.",
    "Export the mesh with that set, or correct `tex_coord_set`.",
)  # fmt: skip
SKY_NOT_CUBIC = _rule(
    "reference/sky-not-cubic", "warning", "A sky box's material does not start with a cube map.",
    "OGRE logs a warning and draws the sky with a default material.",
    "Give the material's first texture unit `texture sky.jpg cubic`.",
)  # fmt: skip
MISSING_LOCATION = _rule(
    "reference/missing-location", "warning", "A folder or zip that resources.cfg names does not exist.",
    "OGRE's application framework logs a warning and skips it. Older frameworks throw.",
    "Correct the path, which starts from the cfg's folder or the working directory, or remove the line.",
)  # fmt: skip
UNKNOWN_ROOT = _rule(
    "reference/unknown-root", "warning", "A name under `roots` in the config fits no definition and no file.",
    "Code that asks for the name gets an error or a default. What it was meant to name counts as unused.",
    "Correct the name, or remove it.",
)  # fmt: skip
UNUSED = _rule(
    "reference/unused-file", "warning", "No checked file uses this mesh, skeleton, script, image, shader or font.",
    "Nothing, unless the application loads it by name. It only makes the game larger.",
    "Delete it, or list its name in `roots` if code loads it.", on_request=True,
)  # fmt: skip

_rule(
    "script/syntax", "error", "A script's braces, quotes or statements are malformed.",
    "OGRE logs an error or throws, and loses the block or the rest of the file.",
    "Balance the braces and quotes, and keep a space after each brace and colon.",
)  # fmt: skip
DUPLICATE = _rule(
    "script/duplicate-name", "error", "A material, program, overlay element or the like is defined twice.",
    "OGRE throws at the second definition, and the rest of that script is lost. It defines `BaseWhite` itself.",
    "Remove or rename one of them. Scripts that are never loaded together belong in separate runs.",
)  # fmt: skip
_rule(
    "script/missing-base", "error", "A block inherits from one that is neither in its script nor imported.",
    "OGRE logs an error and defines the block without the base's content, even if it has read the base elsewhere.",
    'Add `import * from "file.material"`, or correct the name.',
)  # fmt: skip
_rule(
    "script/late-base", "note", "A base is defined after its heir, and has bases of its own.",
    "OGRE says nothing, and passes on only the base's own body, not what it inherits.",
    "Move the base above its heirs.",
)  # fmt: skip
_rule(
    "script/import-cycle", "error", "Scripts import one another in a circle.",
    "OGRE imports them without end, and crashes.",
    "Move what they share into a script of its own.",
)  # fmt: skip
_rule(
    "script/variable", "error", "A variable is not set, or refers to itself.",
    "OGRE logs an error and drops the value. On one that refers to itself, it crashes.",
    'Add `set $name "value"` to the material, or make the base `abstract`.',
)  # fmt: skip
_rule(
    "script/unknown-word", "warning", "A property or block is not one that OGRE knows in that place.",
    "OGRE logs it and skips it; the material still loads.",
    "Correct the spelling, or move it into the right block.",
)  # fmt: skip
_rule(
    "script/misplaced-block", "note", "A block stands inside another, where a misplaced `}` may have put it.",
    "OGRE says nothing. It takes a definition where it stands, and passes over a block among parameters or in a font.",
    "Move the brace, or the block.",
)  # fmt: skip
_rule(
    "script/bad-value", "warning", "A property's values are missing, too many or of the wrong kind.",
    "OGRE logs it and keeps the default; the material still loads.",
    "Correct the values, or remove the line.",
)  # fmt: skip
_rule(
    "script/ignored-value", "note", "A value of a particle system, overlay, font or program is of the wrong kind.",
    "OGRE says nothing, and takes zero or a default.", "Correct the values, or remove the line.",
)  # fmt: skip
_rule(
    "script/fatal-value", "error", "A value or type is missing or wrong where OGRE does not allow for that.",
    "OGRE throws or crashes while it reads the script, whether or not anything uses the block.",
    "Correct the values, or remove the line.",
)  # fmt: skip
_rule(
    "script/dropped-block", "error", "A block lacks its type, language or source, or cannot stand where it does.",
    "OGRE logs an error, and goes on without the block.", "Complete the block, or remove it.",
)  # fmt: skip
_rule(
    "script/undeclared-target", "error", "A compositor uses a texture that its technique does not declare.",
    "OGRE throws when the compositor is first enabled.", "Correct the name, or add a `texture` or `texture_ref` line.",
)  # fmt: skip
_rule(
    "script/removed-word", "warning", "A property is one that the target release no longer knows.",
    "OGRE logs an error and skips the line.", "Remove the line.",
)  # fmt: skip
_rule(
    "script/newer-word", "warning", "A property or block is one that only a later release than the target knows.",
    "OGRE logs an error and skips it.", "Remove it, or give --ogre the release that the game uses.",
)  # fmt: skip
_rule(
    "script/deprecated", "warning", "A property, or this use of it, is deprecated in the target release.",
    "OGRE logs a warning and applies it. A later release may not.", "Write it as the message says.",
)  # fmt: skip
_rule(
    "script/old-syntax", "warning", "An overlay or font is written in the syntax from before OGRE 1.11.",
    "OGRE logs an error or a warning, and creates it all the same.",
    "Write `font Name`, `overlay Name` and `overlay_element Name Type`, and import the script of each template.",
)  # fmt: skip
_rule(
    "script/plugin-word", "note", "A block, type or setting is not OGRE's own, where plugins can add theirs.",
    "Without that plugin, OGRE logs an error or throws.", "Nothing, if the game has the plugin.",
)  # fmt: skip
OTHER_LANGUAGE = _rule(
    "script/other-language", "note", "A faulty line belongs to a GPU program that is not in GLSL.",
    "OGRE logs an error only where it can run that language: HLSL under Direct3D, or Cg with its plugin.",
    "Correct the line. If the game runs that language, make this a warning under `[severities]`.",
)  # fmt: skip
UNKNOWN_UNIFORM = _rule(
    "script/unknown-uniform", "warning", "A parameter names a uniform that its GLSL program does not have.",
    "OGRE logs an error, and the program gets no such value.", "Correct the name, or remove the line.",
)  # fmt: skip
UNKNOWN_MACRO = _rule(
    "script/unknown-macro", "note", "One of `preprocessor_defines` is not in the GLSL source, but a like name is.",
    "OGRE says nothing, and compiles the source without the macro that was meant.", "Correct the name, or remove it.",
)  # fmt: skip
BAD_MACRO = _rule(
    "script/bad-macro", "warning", "The GLSL source uses a macro whose value is a number with further words after it.",
    "The program does not compile. OGRE logs an error, and draws without that technique.",
    "Put a comma between the macros of `preprocessor_defines`.",
)  # fmt: skip
OTHER_STAGE = _rule(
    "script/other-stage", "warning", "A unified program has a delegate of another stage, such as vertex for fragment.",
    "OGRE logs an error, and passes over that delegate.", "Name a program of the same stage.",
)  # fmt: skip
IMAGE_CLASH = _rule(
    "script/image-clash", "warning", "Two `texture` lines give one image other mipmaps, gamma, format or type.",
    "OGRE keeps one texture for each name. It logs an error, and the line that it reads last holds for both.",
    "Give both lines the same settings, or use a copy of the image.",
)  # fmt: skip
_rule(
    "script/unquoted-name", "warning", "A name with spaces has no quotes.",
    "OGRE silently takes the first word for the whole name. If nothing asks for the whole, this is a note.",
    "Put the name in double quotes.",
)  # fmt: skip
_rule(
    "script/dollar-name", "note", "A material's name starts with `$` and has no quotes.",
    "OGRE 1.12 takes it for a variable, and throws. OGRE 14 reads it.",
    "Put the name in double quotes, or drop the `$`.",
    severity_in_1_12="error",
)  # fmt: skip
_rule(
    "script/texture-name", "error", "An image's name is empty, or has a space or a colon and no quotes.",
    "OGRE throws at an empty name. Of one without quotes it takes the first word, and draws the layer blank.",
    "Put the name in double quotes, or rename the file.",
)  # fmt: skip
_rule(
    "script/encoding", "warning", "A script is UTF-16, or has a byte-order mark before its first statement.",
    "OGRE reads the mark as part of the first word, and skips that block. Of UTF-16 it reads nothing.",
    "Save it as UTF-8 without a byte-order mark.",
)  # fmt: skip

UNREADABLE_IMAGE = _rule(
    "image/unreadable", "error", "An image is damaged, or is no image at all.",
    "OGRE logs an error and draws the layer blank. ioquake3 may stop loading the map.",
    "Export the image again.",
)  # fmt: skip
IMAGE_CODEC = _rule(
    "image/needs-codec", "warning", "A texture is a TIFF, WebP or PCX image, or has an unusual suffix.",
    "OGRE reads these only with its FreeImage codec, which most builds leave out.",
    "Save it as PNG, JPEG, TGA or DDS.",
)  # fmt: skip

_OWN_LIMIT = "Nothing breaks: the limit is the project's own, `{}` under `[budgets]` in its config."
TRIANGLES = _rule(
    "budget/triangles", "error", "A scene, mesh or level has more triangles than its budget.",
    _OWN_LIMIT.format("triangles"), "Use `convert --simplify`, or place fewer meshes. Every entity counts.",
)  # fmt: skip
BATCHES = _rule(
    "budget/batches", "error", "A scene, mesh or level takes more draw calls than its budget.",
    _OWN_LIMIT.format("batches"),
    "Join meshes and share materials. Each submesh of each entity is a batch; in a level, each shader and lightmap.",
)  # fmt: skip
LIGHTS = _rule(
    "budget/lights", "error", "A scene has more lights than its budget.",
    _OWN_LIMIT.format("lights"), "Remove lights, or bake them.",
)  # fmt: skip
TEXTURE_SIZE = _rule(
    "budget/texture-size", "error", "An image is wider or taller than its budget.",
    _OWN_LIMIT.format("texture-size"), "Scale the image down.",
)  # fmt: skip
TEXTURE_MEMORY = _rule(
    "budget/texture-memory", "error", "The textures of a scene, mesh or level take more memory than its budget.",
    _OWN_LIMIT.format("texture-memory"),
    "Scale images down, or compress them as DDS. Any other image takes 4 bytes a pixel, and a third more for mipmaps.",
)  # fmt: skip
VISIBLE_TRIANGLES = _rule(
    "budget/visible-triangles", "error", "More triangles are visible from one cluster of a level than its budget.",
    _OWN_LIMIT.format("visible-triangles"), "Break long sight lines with walls, or compile with --vis full.",
)  # fmt: skip

RULES = tuple(_rules)
