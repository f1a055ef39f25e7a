"""What a scene's extension data holds, for the conversions that cannot keep it."""

from ogretool.core.losses import Losses
from ogretool.model.scene import Scene
from ogretool.model.scene.element import Element
from ogretool.model.terrain.compass import page_groups, pages_of

EXPORT_STAMPS = (
    "application", "author", "export_time", "exported_by", "generator", "minOgreVersion", "ogreMaxVersion",
    "previous_export_time",
)  # fmt: skip

# These say who wrote the file, in what units and where its resources are, or number its elements.
_BOOKKEEPING = frozenset((
    *EXPORT_STAMPS, "convertedFrom", "sceneManager", "upAxis", "unitType", "unitsPerMeter", "id", "uuid",
    "externals", "resourceLocations",
))  # fmt: skip
_USUAL = {"isTarget": "false", "receiveShadows": "true"}
_HOLDERS = frozenset((
    "nodes", "environment", "lights", "userData", "property", "animations", "subentities", "subentity",
    "position", "rotation", "scale",
))  # fmt: skip
"""DotScene's own elements, which are in extension data only for what a game has added to them."""
_KEYS = {"property": ("name", "type"), "subentity": ("index",)}


def count_pages(scene: Scene, losses: Losses, sentence: str) -> None:
    """The ground that the scene's terrain groups load."""
    for page in (page for group in page_groups(scene) for page in pages_of(group)):
        losses.add(sentence, "terrain page", page.attributes.get("dataFile") or page.attributes.get("name", ""))


def count_extensions(scene: Scene, losses: Losses, sentence: str) -> None:
    """A game's own elements and attributes, apart from terrain groups."""
    groups = set(map(id, page_groups(scene)))
    owners = (owner for node in scene.nodes() for owner in (node, *node.named_parts))
    for extension in filter(None, (scene.extension, *(owner.extension for owner in owners))):
        pending = [extension]
        while pending:
            element = pending.pop()
            for name in _own_attributes(element):
                losses.add(sentence, "custom XML attribute", f"{name} of <{element.tag}>")
            for child in element.children:
                if child.tag in _HOLDERS:
                    pending.append(child)
                elif child.tag not in _BOOKKEEPING and id(child) not in groups:
                    losses.add(sentence, "custom XML element", f"<{child.tag}>")


def _own_attributes(element: Element) -> list[str]:
    named = (name for name, value in element.attributes.items() if value and value.lower() != _USUAL.get(name))
    return [name for name in named if name not in _BOOKKEEPING and name not in _KEYS.get(element.tag, ())]
