"""User data, in the forms of OGRE, jMonkeyEngine and blender2ogre."""

import re

from ogretool.formats.common.numbers import parse_double
from ogretool.formats.dotscene.reading import BOOLEANS, Reading, put_back, take_all, take_merged
from ogretool.geometry.transform import float32
from ogretool.model.scene import Node, SceneObject, UserValue
from ogretool.model.scene.element import Element

_TYPES = {
    **dict.fromkeys(("bool", "boolean"), "bool"),
    **dict.fromkeys(("int", "integer"), "int"),
    **dict.fromkeys(("float", "double"), "float"),
    **dict.fromkeys(("str", "string", ""), "str"),
}
_PYTHON_CLASS = re.compile(r"<(?:class|type) '(\w+)'>")
_INTEGER = re.compile(r"\s*[-+]?[0-9]{1,19}\s*")


def read_user_data(reading: Reading, element: Element, owner: Node | SceneObject) -> None:
    """Move the properties below an element to its model. A type that is not modelled stays behind, by name."""
    for later in element.find_all("userData")[1:]:
        reading.warn("scene/ignored-element", "OGRE reads only the first <userData>; this one is read too", later)
    holder = take_merged(element, "userData") or Element("userData")
    properties = [_as_property(reading, old) for old in take_all(element, "user_data")] + take_all(holder, "property")
    latest: dict[str, Element] = {}
    for each in properties:
        name = each.attributes.pop("name", "")
        value = _value(reading, each, name)
        if name in latest:
            said = reading.warn("scene/repeated-key", f"the user data has '{name}' twice; the last one holds", each)
            if repr(owner.user_data[name]) != repr(value):  # 1 is not True here
                reading.overruled(f"the key '{name}'", owner.user_data[name], said)
        latest[name], owner.user_data[name] = each, value
    for name, each in latest.items():
        if not each.is_empty:
            each.attributes = {"name": name} | each.attributes
            holder.children.append(each)
    if latest and isinstance(owner, Node):
        owner.user_data_lines = {name: each.line for name, each in latest.items()}
    put_back(element, holder)


def _as_property(reading: Reading, element: Element) -> Element:
    reading.warn("scene/old-spelling", "OGRE ignores <user_data>; it is read as a <property> of <userData>", element)
    attributes = element.attributes
    attributes.setdefault("data", attributes.pop("value", ""))
    attributes["type"] = _PYTHON_CLASS.sub(r"\1", attributes.get("type", "")).lower()
    element.tag = "property"
    return element


def _value(reading: Reading, element: Element, name: str) -> UserValue:
    text, spelling = element.attributes.pop("data", ""), element.attributes.get("type", "")
    kind = _TYPES.get(spelling.lower())
    if kind is None:
        reading.found("note", "scene/user-data-type", f"'{name}' has the type {spelling}, and is read as text", element)
        return text
    value = _typed(reading, element, kind, text)
    if value is None:
        reading.warn("scene/user-data-value", f"'{name}' is no {kind}: \"{text[:40]}\" is kept as text", element)
        return text
    if kind not in ("str", spelling):
        reading.warn("scene/old-spelling", f"OGRE takes the type {spelling} as text; it is read as {kind}", element)
    element.attributes.pop("type", None)
    return value


def _typed(reading: Reading, element: Element, kind: str, text: str) -> UserValue | None:
    if kind == "bool":
        return BOOLEANS.get(text.strip().lower())
    if kind == "int":
        return int(text) if _INTEGER.fullmatch(text) and -(2**63) <= int(text) < 2**63 else None
    if kind == "str":
        return text
    try:
        parse_double(text)
    except ValueError:
        return None
    return float32(reading.parse(text, "data", element))
