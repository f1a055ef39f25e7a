"""An object of a glTF document."""

from ogretool.formats.common.json_items import JsonItem

_LONGEST_NAME = 1024


class Item(JsonItem):
    __slots__ = ()

    def extension(self, name: str) -> "Item":
        return self.child("extensions").child(name)

    def name(self, default: str = "") -> str:
        """The name of something that many nodes may share, and so cut to a length that they can all afford."""
        return self.text("name", default)[:_LONGEST_NAME]
