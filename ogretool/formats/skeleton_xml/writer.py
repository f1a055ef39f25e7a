"""Writes `.skeleton.xml` with every number exact."""

from collections.abc import Iterator
from itertools import accumulate, chain, pairwise

import numpy as np

from ogretool.core.parallel import on_threads
from ogretool.formats.common.numbers import format_float
from ogretool.formats.common.rows import format_rows
from ogretool.formats.common.xml.writing import encode_document, escape
from ogretool.formats.context import WriteContext
from ogretool.formats.skeleton_xml.keyframes import QUATERNION, angles_and_axes
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import UNIT_SCALE, Vector
from ogretool.model.mesh.skeleton import Bone, Clip, Skeleton

_KEYS = "\0"
"""Stands for a track's keyframes until they are put in. `escape` leaves none in a name."""
_KEYS_AT_ONCE = 1 << 14
_XYZ = 'x="{}" y="{}" z="{}"'
_TURN = f'angle="{{}}" {QUATERNION}="{{}} {{}} {{}} {{}}"><axis {_XYZ}/>'
_KEYFRAME = f'            <keyframe time="{{}}"><translate {_XYZ}/><rotate {_TURN}</rotate>'


def write(skeleton: Skeleton, _context: WriteContext) -> bytes:
    """A skeleton that OGRE would refuse is written too, to be mended in an editor."""
    with np.errstate(all="ignore"):
        outline = encode_document("".join(line + "\n" for line in _lines(skeleton))).split(f"{_KEYS}\n".encode())
        keyframes = _keyframes([track.keys for clip in skeleton.animations for track in clip.tracks])
    return b"".join(
        [
            piece
            for text, keys in zip(outline, [*keyframes, memoryview(b"")], strict=True)
            for piece in (memoryview(text), keys)
        ]
    )


def _lines(skeleton: Skeleton) -> Iterator[str]:
    bones = [bone for _, bone in sorted(skeleton.bones.items())]
    names = {bone.handle: escape(bone.name) for bone in bones}
    yield f'<skeleton blendmode="{skeleton.blend_mode}">'
    yield "  <bones>"
    for bone in bones:
        yield from _bone_lines(bone)
    yield "  </bones>"
    yield "  <bonehierarchy>"
    for bone in bones:
        if bone.parent is not None:
            yield f'    <boneparent bone="{names[bone.handle]}" parent="{names[bone.parent]}"/>'
    yield "  </bonehierarchy>"
    yield "  <animations>"
    for clip in skeleton.animations:
        yield from _clip_lines(clip, names)
    yield "  </animations>"
    if skeleton.links:
        yield "  <animationlinks>"
        for link in skeleton.links:
            yield f'    <animationlink skeletonName="{escape(link.skeleton)}" scale="{format_float(link.scale)}"/>'
        yield "  </animationlinks>"
    yield "</skeleton>"


def _bone_lines(bone: Bone) -> Iterator[str]:
    position, rotation, scale = bone.rest
    angle, *axis = angles_and_axes(np.array([rotation]))[0]
    yield f'    <bone id="{bone.handle}" name="{escape(bone.name)}">'
    yield f"      <position {_xyz(position)}/>"
    yield f"      <rotation {_TURN.format(*map(format_float, (angle, *rotation, *axis)))}</rotation>"
    if scale != UNIT_SCALE:
        yield f"      <scale {_xyz(scale)}/>"
    yield "    </bone>"


def _xyz(vector: Vector) -> str:
    return _XYZ.format(*map(format_float, vector))


def _clip_lines(clip: Clip, names: dict[int, str]) -> Iterator[str]:
    yield f'    <animation name="{escape(clip.name)}" length="{format_float(clip.length)}">'
    if clip.base:
        name, time = clip.base
        yield f'      <baseinfo baseanimationname="{escape(name)}" basekeyframetime="{format_float(time)}"/>'
    yield "      <tracks>"
    for track in clip.tracks:
        yield f'        <track bone="{names[track.bone]}">'
        yield from ("          <keyframes>", _KEYS, "          </keyframes>", "        </track>")
    yield "      </tracks>"
    yield "    </animation>"


def _keyframes(tracks: list[Array]) -> list[memoryview]:
    """The text of each track's keys, a line for each. Most tracks are short, so many are formatted together."""
    batches: dict[tuple[bool, int], list[int]] = {}
    for number, (keys, so_far) in enumerate(zip(tracks, accumulate(map(len, tracks)), strict=True)):
        batches.setdefault((bool((keys["scale"] != 1).any()), so_far // _KEYS_AT_ONCE), []).append(number)
    results = on_threads(lambda batch: _texts([tracks[n] for n in batches[batch]], scaled=batch[0]), batches)
    texts = dict(zip(chain(*batches.values()), chain.from_iterable(results), strict=True))
    return [texts[number] for number in range(len(tracks))]


def _texts(tracks: list[Array], *, scaled: bool) -> list[memoryview]:
    keys = np.concatenate(tracks)
    with np.errstate(all="ignore"):
        turns = angles_and_axes(keys["rotation"])
        tables = [
            keys["time"],
            keys["position"],
            turns[:, 0],
            keys["rotation"],
            turns[:, 1:],
            *[keys["scale"]] * scaled,
        ]
        text = b"".join(format_rows(_KEYFRAME + f"<scale {_XYZ}/>" * scaled + "</keyframe>\n", tables))
    line_starts = np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1)
    track_starts = line_starts[list(accumulate(map(len, tracks), initial=0))]
    return [memoryview(text)[start:end] for start, end in pairwise(track_starts)]
