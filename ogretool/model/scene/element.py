"""An XML element as plain data: what the XML reader builds, and what a scene keeps of all that it does not model."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element"] = field(default_factory=list)
    line: int | None = field(default=None, compare=False, repr=False)
    text: str = ""
    """The text before the first child. Text that is all white space is not kept."""
    tail: str = ""
    """The text between this element and the next."""

    @property
    def is_empty(self) -> bool:
        return not (self.attributes or self.children or self.text or self.tail)

    def find(self, tag: str) -> "Element | None":
        """The first child with this tag."""
        return next((child for child in self.children if child.tag == tag), None)

    def find_all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def walk(self) -> Iterator["Element"]:
        """This element and all below it, in the order of the file."""
        pending = [self]
        while pending:
            element = pending.pop()
            yield element
            pending.extend(reversed(element.children))
