"""Fixed blocks, declared once for both reading and writing."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ogretool.formats.bscene.container import Input, Output
from ogretool.model.scene import words_of

Model = TypeVar("Model")

_FLOAT_COUNTS = {"float": 1, "pair": 2, "vector": 3, "quaternion": 4, "colour": 4}


@dataclass(frozen=True, slots=True)
class Block(Generic[Model]):
    """The stored fields of a model class in their order, each with one of these types:

    `float`, `pair`, `vector`, `quaternion`, `colour`, `u32`, `bool`, `string`, and `word`, a byte that numbers the
    words of a `Literal`. After a `?`, zero or the empty string stands for None.
    """

    model: type[Model]
    fields: dict[str, str]

    def read(self, source: Input) -> Model:
        values = {}
        for name, kind in self.fields.items():
            value = self._read_field(source, name, kind.rstrip("?"))
            values[name] = (value or None) if kind.endswith("?") else value
        return self.model(**values)

    def _read_field(self, source: Input, name: str, kind: str) -> Any:
        what = "the " + name.replace("_", " ")
        if kind in _FLOAT_COUNTS:
            values = source.floats(_FLOAT_COUNTS[kind], what)
            return values[0] if kind == "float" else values
        if kind == "string":
            return source.string(what)
        (number,) = source.unpack("I" if kind == "u32" else "B", what)
        if kind == "u32":
            return number
        choices = (False, True) if kind == "bool" else words_of(self.model, name)
        if number >= len(choices):
            raise source.error(f"{what} is {number}, but at most {len(choices) - 1} is allowed", source.offset - 1)
        return choices[number]

    def write(self, model: Model, output: Output) -> None:
        for name, kind in self.fields.items():
            value = getattr(model, name)
            if kind.startswith("string"):
                output.string(value or "")
            elif kind.startswith("float"):
                output.floats([value or 0.0] if kind.endswith("?") else [value])
            elif kind in _FLOAT_COUNTS:
                output.floats(value)
            elif kind == "word":
                output.pack("B", words_of(self.model, name).index(value))
            else:
                output.pack("I" if kind == "u32" else "?", value)


def block(model: type[Model], /, **fields: str) -> Block[Model]:
    return Block(model, fields)
