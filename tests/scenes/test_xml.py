import pytest
from hypothesis import given, strategies as st

from ogretool.core.errors import AssetError, LimitError
from ogretool.core.findings import Report
from ogretool.core.limits import Limits, use_limits
from ogretool.core.names import decode_name
from ogretool.formats.common.xml.reading import parse_xml
from ogretool.formats.common.xml.writing import element_text, encode_document
from ogretool.model.scene.element import Element


def parse(data, handlers=None):
    report = Report()
    return parse_xml(data, report, handlers), [(each.rule, each.line) for each in report.findings]


@pytest.mark.parametrize(
    ("data", "value", "findings"),
    [
        (b'<a x="1 &amp; &#50;"/>', "1 & 2", []),
        (b'<a x="1"\n x="2"/>', "1", [("xml/repeated-attribute", 2)]),
        (b'<a\nx="R&D &lt; &#65; &nbsp;"/>', "R&D < A &nbsp;", [("xml/bare-character", 2)]),
        (b'<a x="<!-- not a comment -->"/>', "<!-- not a comment -->", [("xml/bare-character", 1)]),
        (b'<a x="&#1;&#xD800;]]>"/>', "\x01&#xD800;]]>", [("xml/bare-character", 1)]),
        (b' <?xml version="1.0"?><a x="1"/>', "1", [("xml/stray-text", 1)]),
        (b'hello\n<a x="1"/>', "1", [("xml/stray-text", 1)]),
        (b'<a x="1"/>\njunk', "1", [("xml/stray-text", 2)]),
        (b'<a x="1"/>\n<a x="2"/>', "1", [("xml/stray-text", 2)]),
        (b'<!-- a -- b --><a x="1"/>', "1", [("xml/malformed-comment", 1)]),
        (b'\xef\xbb\xbf<a x="\xc3\xa9"/>', "é", [("xml/encoding", 1)]),
        ('<?xml version="1.0" encoding="UTF-16"?><a x="é"/>'.encode("utf-16"), "é", [("xml/encoding", 1)]),
        ('<a x="é"/>'.encode("utf-16-be"), "é", [("xml/encoding", 1)]),
        (b'<?xml version="1.0" encoding="ISO-8859-1"?><a x="\xe9"/>', "é", []),
        (b'<?xml version="1.0" encoding="GBK"?>\n<a x="\xcf\xd6"/>', "\udccf\udcd6", [("xml/legacy-encoding", 2)]),
        (b'<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]><a x="&e;"/>', "&e;", [("xml/bare-character", 1)]),
        (b'<a xmlns="urn:a" p:y="2" x="1"/>', "1", []),
    ],
)
def test_what_ogre_accepts(data, value, findings):
    root, found = parse(data)
    assert (root.tag, root.attributes["x"], found) == ("a", value, findings)


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"<a>\n<b>\n</a>", 3, "<b> of line 2 should close"),
        (b'<a>\n<b x="say "hi""/></a>', 2, "quote"),
        (b"<a>\n<b>\n", 3, "ends inside <b>"),
        (b'<a>\n<b x="1', 2, "ends inside the tag <b>"),
        (b"<a><!-- \n", 1, "ends inside a comment"),
        (b"<a>\n< b/></a>", 2, "not a tag"),
        (b"</a>", 1, "closes nothing"),
        (b"plain words", 1, "not XML"),
    ],
)
def test_what_ogre_refuses(data, line, cause):
    with pytest.raises(AssetError, match=cause) as caught:
        parse(data)
    assert caught.value.line == line


def test_damaged_utf_16_gives_its_offset():
    with pytest.raises(AssetError, match="byte 10: the UTF-16 text is damaged"):
        parse("<a/>".encode("utf-16") + b"\0")


@pytest.mark.parametrize("flaw", [b"", b'<c x="1" x="2"/>'])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_lines_stay_right_past_65535(flaw, line_end):
    data = b"<a><!-- <x>\n --><![CDATA[<y>\n]]>" + b"\n" * 70_000 + flaw + b"<b\n/>\n<d/></a>"
    root, _ = parse(data.replace(b"\n", line_end))
    assert (root.find("b").line, root.find("d").line) == (70_003, 70_005)


def test_a_late_repair_hands_each_element_over_once():
    taken = []

    def take(element, ancestors):
        taken.append((element.attributes["n"], element.line, len(ancestors)))
        return True

    items = b"".join(b'<i n="%d"/>\n' % number for number in range(9000))
    root, found = parse(b"<a><b>text" + items + b'<i n="&"/></b></a>', {"i": take})
    assert taken == [*((str(number), number + 1, 2) for number in range(9000)), ("&", 9001, 2)]
    assert root == Element("a", {}, [Element("b", text="text")])
    assert found == [("xml/bare-character", 9001)]


def test_text_keeps_its_place():
    data = b"<p:a>one &amp; <b>two</b> three<![CDATA[<4>]]><c/></p:a>\n"
    assert element_text(parse(data)[0]) == "<p:a>one &amp; <b>two</b> three&lt;4&gt;<c/></p:a>\n"


@given(st.binary(max_size=30) | st.text(max_size=30).map(str.encode))
def test_any_bytes_survive_in_a_value(raw):
    element = Element("a", {"x": decode_name(raw)}, text="!" + decode_name(raw))
    assert parse(encode_document(element_text(element)))[0] == element


@pytest.mark.parametrize("limits", [Limits(nesting=5), Limits(objects=5)])
def test_limits(limits):
    with use_limits(limits), pytest.raises(LimitError):
        parse(b"<a>" * 9 + b"<b/>" * 40_000 + b"</a>" * 9)
