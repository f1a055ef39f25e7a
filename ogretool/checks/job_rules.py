"""The rules of what `convert`, `render` and the other jobs report. `validate` looks for none of them."""

from ogretool.checks.rule import Rule
from ogretool.core.findings import Severity

_LOOK = "Add its folder or archive with -r."
_NOTHING = "Nothing, if that is meant."

# Each rule's summary and fix.
# fmt: off
_RULES: dict[Severity, dict[str, tuple[str, str]]] = {
    "error": {
        "job/failed": ("The job could not be done: a wrong option, a missing path or an unwritable output.",
            "Mend what the message names."),
        "convert/strict": ("A conversion with --strict met warnings, and wrote nothing.",
            "Mend the warnings, or leave out --strict."),
    },
    "warning": {
        "convert/ambiguous-name": ("Several objects have the name given to --object.", "Rename all but one."),
        "convert/dangling-target": ("An entity needs a target and has none, or names one that does not exist.",
            "Give it a `target` that is another entity's `targetname`."),
        "convert/dark-level": ("The lights reach almost none of the level.", "Check their range and attenuation."),
        "convert/depfile-name": ("Make or Ninja would misread a file's name, so the depfile leaves it out.",
            "Rename the file. Until then its output is always rebuilt."),
        "convert/empty-picture": ("The picture shows nothing.", "Choose another view with --eye and --look."),
        "convert/engine-memory": ("The level needs more memory than the engine has by default.",
            "Raise the engine's setting that the message names, or make the level smaller."),
        "convert/loss": ("The output cannot hold a part of the input.", "Keep the input, or choose another format."),
        "convert/missing-file": ("A file that the bundle or a skin needs was not found.", _LOOK),
        "convert/missing-image": ("An image was not found, or cannot be read.", _LOOK),
        "convert/missing-material": ("A material was not found, so a plain one stands in.", _LOOK),
        "convert/missing-mesh": ("A mesh was not found, so its entities are left out.", _LOOK),
        "convert/namesake": ("A name was taken from outside the asset's own folder, and another file fits it too.",
            "Put the right file beside the asset, rename one, or give only its folder with -r."),
        "convert/not-reached": ("--lod or --simplify could not remove as many triangles as were asked for.",
            "Ask for less, or mend what the message names: --normals 180 smooths hard edges."),
        "convert/outside-level": ("The point lies in a wall or outside the level.", "Choose a point in the open."),
        "convert/outside-name": ("A file is named by a path that leads out of the bundle.", "Name it without a path."),
        "convert/past-the-end": ("The --time of a picture is after the animation's end.", "Choose an earlier one."),
        "convert/shader-fault": ("Quake 3 would reject a shader and draw its default one.", "Mend the shader."),
        "convert/skipped-submesh": ("An operation cannot work on a submesh. Only a note for points and lines.",
            "Give the submesh what the message names."),
        "convert/small-scene": ("The scene is too small for a player.", "If it is in metres, use --scale 32."),
        "convert/split-clip": ("OGRE's DotScene plugin gives each node of a clip an animation of its own.",
            "Enable them all, or write a .bscene, whose loader makes one."),
        "convert/stale-level-data": ("An edit does not fit what a scene carries from the level that it was made of.",
            "Undo the edit, or accept what the message says."),
        "convert/stuck-entity": ("There is no room for a player start or an item.", "Move it into the open."),
        "convert/unchanged-reference": ("A mesh is moved or changed, but a file that it names is not.",
            "Convert that file in the same way."),
        "convert/unknown-class": ("The game has no entity of a node's `classname`.",
            "Correct the name, unless a mod has that class."),
        "convert/unlit": ("No light was baked, because the ray tracer is missing.", "Install what the message names."),
        "convert/unloadable": ("OGRE will not load all of the bundle.", "Mend what the message names."),
        "convert/unread-file": ("A damaged script or archive was passed over.", "Mend or remove it."),
        "convert/unusable-value": ("The compiler cannot use the value of a key in user data.",
            "Give it a value of the kind that the message shows."),
    },
    "note": {
        "convert/rewritten": ("A bundle has a mesh or skeleton written anew, so that the target release loads it.",
            _NOTHING),
        "convert/backup": ("A replaced file may not have been ogretool's own, so it was kept as `NAME.bak`.",
            "Delete the backup if you do not need it."),
        "convert/chosen-input": ("Several files of a folder would give one output, and one was taken.",
            "Name the files, or use a glob, to choose another."),
        "convert/bind-pose": ("A skin's joints rest in another pose than the one that OGRE shows while no clip plays.",
            "Play a clip, or export the armature in its rest position."),
        "convert/comments": ("A scene's or table's comments are not carried over.", "Keep the input if they matter."),
        "convert/degenerate": ("Triangles without area were left out.", _NOTHING),
        "convert/first-run": ("The first run compiled code for this machine, and later runs reuse it.",
            "In CI, cache the folder that NUMBA_CACHE_DIR names."),
        "convert/idle-flag": ("A flag can do nothing in this conversion.", "Leave it out."),
        "convert/joined-objects": ("An OBJ's objects were joined by material, and lose their names.", _NOTHING),
        "convert/leak": ("The level has gaps to the outside, so less is culled.", "Close the gaps."),
        "convert/lifted-entity": ("A player start or an item was lifted out of the floor.", "Raise its node."),
        "convert/light-fixture": ("Small objects around a light cast no shadow.", _NOTHING),
        "convert/light-keys": ("Keys that ask for light were not used, or not in full.", "They need --light full."),
        "convert/lit-at-run-time": ("Objects that move got no lightmap, and keep their materials.", _NOTHING),
        "convert/marker-mesh": ("A mesh that only marks a start, an item or a target was left out.", _NOTHING),
        "convert/mesh-path": ("The scene names a mesh by its path in the bundle.", _NOTHING),
        "convert/no-game": ("No game was found around the level, so images are missing.", _LOOK),
        "convert/no-player-start": ("The scene has no player start, so one was added. A warning if it has no floor.",
            "Give a node the user data `classname` = `info_player_deathmatch`."),
        "convert/no-pvs": ("A large, open level got no visibility data, since that would hide little.", _NOTHING),
        "convert/node-decides": ("A node's place replaces its `origin` or `angle` key.", "Remove the key."),
        "convert/not-finite": ("Huge or invalid coordinates or normals of a level's vertices became 0.", _NOTHING),
        "convert/not-packed": ("Sounds and models that entities name are not packed.", "Add them to the pk3."),
        "convert/other-maps": ("The other maps of a pk3, and their own files, were left out.", _NOTHING),
        "convert/replaced-levels": ("--lod replaced the levels of detail that the mesh had.", _NOTHING),
        "convert/placed": ("Terrain blocks without a position were given one.", "Fill in `x`, `y` and `z`."),
        "convert/resting-weights": ("The morph weights that a mesh has at rest were put into its vertices.", _NOTHING),
        "convert/smoothed": ("Gentle creases of a dense level without baked light became smooth, to save memory.",
            _NOTHING),
        "convert/unused-skin": ("No mesh uses a skin, so its joints stay nodes of the scene.",
            "Convert the file to a .skeleton to get its clips."),
        "convert/unweighted-vertices": ("Vertices without a weight were given a bone that stands still.",
            "Give them weights, if they should move."),
        "convert/weights-trimmed": ("Only the four largest weights of a vertex were kept, as OGRE does.", _NOTHING),
        "convert/renamed-map": ("A map takes its pk3's name, so the files named after it were copied to the new name.",
            "Give the output the map's name, in another folder."),
        "convert/shared-file": ("A side file that was written for another output was replaced.",
            "Nothing, if they share it. Otherwise give each output its own name or folder."),
    },
}
# fmt: on

RULES = [
    Rule(name, severity, summary, "", fix, of_validate=False)
    for severity, rules in _RULES.items()
    for name, (summary, fix) in rules.items()
]
