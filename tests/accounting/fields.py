"""The promise that these tests hold: change any one field of a file, and the output changes or a loss is reported."""

import copy
import re
from dataclasses import replace
from xml.etree import ElementTree

import ogretool
from ogretool.core.options import Options
from ogretool.formats.registry import format_by_suffix
from ogretool.inspection.differences import compare
from ogretool.jobs.pipeline import convert_bundle
from ogretool.jobs.saving import encode_bundle


class Account:
    """Converts changed copies of one sample, and gathers the changes that passed in silence."""

    def __init__(self, folder, name, sample, outputs, **options):
        self.outputs, self.options = outputs, Options(**options)
        self.path = folder / name
        self.original = self._load(sample)
        self.results = {output: self._convert(self.original, output) for output in outputs}
        self.unseen, self.silent, self.tried = [], [], 0

    def _load(self, data):
        self.path.write_bytes(data.encode() if isinstance(data, str) else data)
        return ogretool.load(self.path)

    def _convert(self, bundle, output):
        """In memory, and from a copy, since a conversion adds to its bundle."""
        own = replace(bundle, generated=copy.deepcopy(bundle.generated), report=copy.deepcopy(bundle.report))
        target = format_by_suffix(output)
        files = encode_bundle(convert_bundle(own, target, self.options), target, output, self.options)
        return files, {finding.message for finding in own.report.findings if finding.severity != "note"}

    def warnings(self, output):
        return self.results[output][1]

    def change(self, label, data):
        """A copy that is refused as damaged is not passed over in silence either."""
        try:
            bundle = self._load(data)
            results = {output: self._convert(bundle, output) for output in self.outputs}
        except ogretool.AssetError:
            return
        self.tried += 1
        if not compare(self.original, bundle):
            self.unseen.append(label)
        for output, result in results.items():
            if result == self.results[output]:
                self.silent.append(f"{label} -> {output}")

    def check(self, changes, at_least, meaningless="(?!)", labels="(?!)"):
        """`meaningless` matches the fields that may go unnoticed, and `labels` those that only `diff` must see."""
        for label, data in changes:
            self.change(label, data)
        unseen = [label for label in self.unseen if not re.search(meaningless, label)]
        silent = [label for label in self.silent if not re.search(f"{meaningless}|{labels}", label)]
        assert not unseen + silent, f"diff does not see {unseen}; lost in silence: {silent}"
        assert self.tried >= at_least, self.tried


def other_word(word):
    if word in ("true", "false"):
        return "false" if word == "true" else "true"
    try:
        return str(int(word) + 1)
    except ValueError:
        pass
    try:
        return f"{float(word) + 0.125}"
    except ValueError:
        return word + "x"


def word_changes(text, separators=r"\s"):
    """Each word of each line in turn."""
    for word in re.finditer(f"[^{separators}]+", text):
        line = text[text.rfind("\n", 0, word.start()) + 1 :].partition("\n")[0]
        yield f"{line} @{word[0]}", text[: word.start()] + other_word(word[0]) + text[word.end() :]


def xml_changes(text):
    """Each attribute changed; and to each element, an attribute and a child added. One of each tag stands for all."""
    root, seen = ElementTree.fromstring(text), set()
    parents = {child: parent.tag for parent in root.iter() for child in parent}
    for element in root.iter():
        place = f"{parents.get(element, '')}/{element.tag}"
        attributes, added = dict(element.attrib), ElementTree.Element("ours", a="1")
        for name, value in (attributes | {"mine": "1"}).items():
            if (place, name) not in seen:
                seen.add((place, name))
                first, space, rest = value.partition(" ")
                element.set(name, other_word(first) + space + rest)
                yield f"{place}@{name}", ElementTree.tostring(root)
                element.attrib = dict(attributes)
        if place not in seen:
            seen.add(place)
            element.append(added)
            yield f"{place}/ours", ElementTree.tostring(root)
            element.remove(added)


def json_changes(document):
    """Each value changed; and to each object, a property, extras and an extension added."""
    pending = [((), document)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict):
            pending += [((*path, key), each) for key, each in value.items()]
            if path[-1:] not in (("extensions",), ("attributes",)) and "extras" not in path:
                extensions = value.get("extensions", {}) | {"EXT_mine": {"a": 1}}
                for key, added in (("mine", 1), ("extras", {"mine": 1}), ("extensions", extensions)):
                    yield _with(document, (*path, key), added)
        elif isinstance(value, list):
            is_vector = value and not isinstance(value[0], dict)
            pending += [((*path, index), each) for index, each in enumerate(value[:1] if is_vector else value)]
        elif isinstance(value, bool):
            yield _with(document, path, not value)
        else:
            yield _with(document, path, value + {str: "x", int: 1, float: 0.125}[type(value)])


def _with(document, path, value):
    changed = holder = copy.deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return "/".join(map(str, path)), changed


def byte_changes(data, start=0, step=1):
    for offset in range(start, len(data), step):
        yield f"byte {offset}", data[:offset] + bytes([data[offset] ^ 0x41]) + data[offset + 1 :]
