"""The optional parts of a record: user data, extension data, targets and animations."""

from ogretool.core.limits import check_limit
from ogretool.formats.bscene.container import Input, Output, block
from ogretool.formats.common.xml.repair import is_name
from ogretool.model.scene import Animation, Keyframe, Target, UserData, UserValue
from ogretool.model.scene.element import Element

USER_DATA, EXTENSION = 1, 2
LOOK_TARGET, TRACK_TARGET, ANIMATIONS = 4, 8, 16
SUBMESH_MATERIALS = 4

_BOOL, _INT, _FLOAT, _STRING = range(4)

TARGET = block(Target, node="string", position="vector", local_direction="vector", relative_to="word")
_ANIMATION = block(
    Animation,
    name="string",
    length="float",
    interpolation="word",
    rotation_interpolation="word",
    enabled="bool",
    loop="bool",
)
_KEYFRAME = block(Keyframe, time="float", position="vector", rotation="quaternion", scale="vector")


def read_user_data(source: Input) -> UserData:
    return {source.string("a key"): _read_value(source) for _ in source.count(6, "user data values")}


def _read_value(source: Input) -> UserValue:
    what = "a user data value"
    (kind,) = source.unpack("B", what)
    if kind == _STRING:
        return source.string(what)
    if kind == _FLOAT:
        return float(source.floats(1, what)[0])
    if kind == _INT:
        return int(source.unpack("q", what)[0])
    if kind == _BOOL:
        return bool(source.unpack("B", what)[0])
    raise source.error(f"{what} has the unknown type {kind}", source.offset - 1)


def write_user_data(values: UserData, output: Output) -> None:
    output.pack("I", len(values))
    for key, value in values.items():
        output.string(key)
        if isinstance(value, bool):
            output.pack("B?", _BOOL, value)
        elif isinstance(value, int) and -(2**63) <= value < 2**63:
            output.pack("Bq", _INT, value)
        elif isinstance(value, float):
            output.pack("B", _FLOAT)
            output.floats([value])
        else:
            output.pack("BI", _STRING, output.index_of(str(value)))


def read_extension(source: Input) -> Element:
    root, children = _read_element(source)
    pending = [(root, iter(children))]
    while pending:
        parent, left = pending[-1]
        if next(left, None) is None:
            pending.pop()
            continue
        child, children = _read_element(source)
        parent.children.append(child)
        pending.append((child, iter(children)))
        check_limit("nesting", len(pending), "levels of extension data", offset=source.offset)
    return root


def _read_element(source: Input) -> tuple[Element, range]:
    element = Element(_read_name(source), text=source.string("an element"), tail=source.string("an element"))
    element.attributes = {_read_name(source): source.string("an attribute") for _ in source.count(8, "attributes")}
    return element, source.count(20, "elements")


def _read_name(source: Input) -> str:
    name = source.string("an element")
    if not is_name(name):
        raise source.error(f"'{name[:40]}' in the extension data is not an XML name", source.offset - 4)
    return name


def write_extension(root: Element, output: Output) -> None:
    for element in root.walk():
        output.pack("4I", *map(output.index_of, (element.tag, element.text, element.tail)), len(element.attributes))
        for name, value in element.attributes.items():
            output.pack("II", output.index_of(name), output.index_of(value))
        output.pack("I", len(element.children))


def read_optional_extension(source: Input) -> Element | None:
    return read_extension(source) if source.unpack("?", "a flag")[0] else None


def write_optional_extension(extension: Element | None, output: Output) -> None:
    output.pack("?", extension is not None)
    if extension:
        write_extension(extension, output)


def read_animations(source: Input) -> list[Animation]:
    animations = []
    for _ in source.count(17, "animations"):
        animation = _ANIMATION.read(source)
        for _ in source.count(45, "keyframes"):
            animation.keyframes.append(_KEYFRAME.read(source))
            animation.keyframes[-1].extension = read_optional_extension(source)
        animation.extension = read_optional_extension(source)
        animations.append(animation)
    return animations


def write_animations(animations: list[Animation], output: Output) -> None:
    output.pack("I", len(animations))
    for animation in animations:
        _ANIMATION.write(animation, output)
        output.pack("I", len(animation.keyframes))
        for keyframe in animation.keyframes:
            _KEYFRAME.write(keyframe, output)
            write_optional_extension(keyframe.extension, output)
        write_optional_extension(animation.extension, output)
