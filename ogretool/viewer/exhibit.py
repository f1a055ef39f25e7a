"""One asset as the page sees it. `page/types.d.ts` describes each field."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ogretool.resources.bundle import Bundle

Fields = dict[str, Any]


@dataclass(slots=True)
class Exhibit:
    document: Fields
    """All that the first picture needs, but for its images."""
    parts: dict[str, Callable[[], object]] = field(default_factory=dict)
    """What is worked out only when the page asks for it. An exported page holds them all."""
    queries: dict[str, Callable[[Mapping[str, str]], object]] = field(default_factory=dict)
    """What depends on the user's choices, and so needs the server."""
    scene: Bundle[Any] | None = None
    """What is shown, if its textures can be painted."""
