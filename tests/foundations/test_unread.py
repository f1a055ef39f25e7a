"""Every command draws on the one record of what a reader passed over."""

import json

import pytest

import ogretool
from ogretool.core.findings import digest_of
from ogretool.formats import exchange

TRIANGLE = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Two meshes that differ only in two comments, which the reader is made to record."""
    read = exchange.read

    def recording(data, context):
        for number, line in enumerate(data.splitlines(), start=1):
            if line.startswith(b"#"):
                context.report.pass_over("remark", line[1:2].decode(), line, line=number)
        return read(data, context)

    monkeypatch.setattr(exchange, "read", recording)
    paths = tmp_path / "a.off", tmp_path / "b.off"
    for path, word in zip(paths, ("one", "two"), strict=True):
        path.write_text(f"{TRIANGLE}#x same\n#y {word}\n")
    return paths


def test_a_conversion_warns_of_the_loss_at_its_place(files, tmp_path):
    for result in (
        ogretool.convert(files[0], tmp_path / "a.mesh"),
        ogretool.save(ogretool.load(files[0]), tmp_path / "b.mesh"),
    ):
        (loss,) = (each for each in result.findings if each.rule == "convert/loss")
        assert (loss.severity, loss.line, loss.path) == ("warning", 7, files[0].as_posix())
        assert "2 remarks (x, y)" in loss.message


def test_diff_and_dump_compare_the_digest(files, cli):
    result = cli("diff", *files, "--json")
    assert [each["where"] for each in json.loads(result.stdout)["differences"]] == ["unread remark y"]
    assert cli("diff", files[0], files[0]).exit_code == 0
    first, second = (set(cli("inspect", path, "--dump").stdout.splitlines()) for path in files)
    assert [line.partition(" = ")[0] for line in first - second] == ["unread remark y: digest"]


def test_validate_says_what_it_did_not_check(files):
    (note,) = (each for each in ogretool.validate(files[0]).findings if each.rule == "file/unread-content")
    assert note.severity == "note" and "2 remarks" in note.message


def test_a_digest_follows_the_content_and_not_the_order_of_keys():
    assert digest_of({"a": 1, "b": [2]}) == digest_of({"b": [2], "a": 1}) != digest_of({"a": 1, "b": [3]})
