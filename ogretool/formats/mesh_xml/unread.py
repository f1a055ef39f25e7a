"""Records the elements, attributes and text of a `.mesh.xml` that are no part of the mesh."""

import re
from collections.abc import Iterable

from ogretool.core.findings import Report, counted
from ogretool.formats.mesh.reader import UNUSED_DATA
from ogretool.formats.mesh_xml.buffers import BOUNDS_ATTRIBUTES, NAMES
from ogretool.formats.mesh_xml.tables import Document, plain_words
from ogretool.model.scene.element import Element

# Those that are read, or that only repeat what the content shows.
_ATTRIBUTES = {
    tag: re.compile(names.replace(" ", "|"))
    for tag, names in {
        "sharedgeometry": "vertexcount",
        "geometry": "vertexcount",
        "vertexbuffer": " ".join(name for name, _ in NAMES.values()) + r" \w+_dimensions(_\d+)? stored_\w+",
        "submesh": "material usesharedvertices use32bitindexes operationtype name index",
        "faces": "count",
        "texture": "alias name",
        "skeletonlink": "name",
        "levelofdetail": "strategy numlevels manual",
        "lodmanual": "value fromdepthsquared meshname",
        "lodgenerated": "value fromdepthsquared",
        "lodfacelist": "submeshindex numfaces",
        "submeshname": "name index",
        "submesh_extremes": "index",
        "pose": "target index name",
        "animation": "name length",
        "baseinfo": "baseanimationname basekeyframetime",
        "track": "target index type",
        "keyframe": "time",
        "poseref": "poseindex influence",
        "stored_bounds": " ".join(BOUNDS_ATTRIBUTES),
    }.items()
}
_NAMESPACE = re.compile(r"xmlns\b.*|xsi:.*")


def record_unread(read: Iterable[Element], document: Document, report: Report) -> None:
    """`read` are the elements that the reader has visited. It has taken out those of their children that it knows."""
    children: dict[tuple[str, str], list[Element]] = {}
    for element in read:
        known = _ATTRIBUTES.get(element.tag, _NAMESPACE)
        for name, value in element.attributes.items():
            if not known.fullmatch(name):
                document.leave(f"{name} of <{element.tag}>", plain_words(value), element.line)
        if element.text.strip():
            document.leave(f"the text in <{element.tag}>", element.text.split(), element.line)
        for child in element.children:
            children.setdefault((element.tag, child.tag), []).append(child)
    for (parent_tag, tag), elements in children.items():
        message = f"left out: {counted(len(elements), f'<{tag}> element')} in <{parent_tag}>, which OGRE passes over"
        said = report.add("warning", UNUSED_DATA, message, line=elements[0].line)
        report.pass_over("element", f"<{tag}> in <{parent_tag}>", list(map(document.content_of, elements)), said=said)
    for where, left in document.left.items():
        if left.said or any(left.values):  # exporters fill up with zeros
            report.pass_over("XML value", where, left.values, line=left.line, said=left.said)
