"""What the server lets the painter write, with no browser."""

import http.client
from contextlib import closing
from urllib.parse import urlencode

import pytest

import ogretool
from ogretool.formats.images import read_image
from tests.viewer.browser import content_of, serving
from tests.viewer.studio import model, plain, square

BLACK = bytes(8 * 8 * 4)


def post(server, route, body=b"", headers=None, **arguments):
    """The answer, or the status of a refusal."""
    headers = {"Origin": f"http://{server.hosts[0]}"} if headers is None else headers
    with closing(http.client.HTTPConnection(*server.server_address)) as connection:
        connection.request("POST", f"/{server.token}/paint/{route}?{urlencode(arguments)}", body, headers)
        response = connection.getresponse()
        return content_of(response.read()) if response.status == 200 else response.status


def about_asset(server, route, **arguments):
    state = content_of(server.gallery.answer("0/document", {}))["state"]
    return post(server, route, asset=0, state=state, **arguments)


def files_in(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.is_file()}


@pytest.fixture
def card(tmp_path):
    return model(tmp_path / "game", [square()], plain(8))


def test_nothing_is_written_without_the_flag(card):
    with serving(card) as server:
        assert about_asset(server, "open", image=0) == 403


def test_foreign_and_oversized_requests_and_paths_change_nothing(card, tmp_path):
    before = files_in(tmp_path)
    with serving(card, paint=True) as server:
        assert about_asset(server, "open", image=0)["file"]["number"] == 0
        own = {"Origin": f"http://{server.hosts[0]}"}
        for headers in ({}, {"Origin": "http://example.test"}, own | {"Host": "example.test"}):
            assert post(server, "save", b"", headers, texture=0) == 403
        for size in (0, len(BLACK) + 1, 1 << 40):
            assert post(server, "save", b"", own | {"Content-Length": str(size)}, texture=0) == 413
        assert post(server, "save", texture=1) == 404
        for name in ("../out.png", str(tmp_path / "out.png"), "..\\out.png", "nul.png", ".a.png", "a.py", "skin.png"):
            assert list(post(server, "save", BLACK, texture=0, name=name)) == ["error"]
        assert "error" in about_asset(server, "open", image=1)
        assert "changed meanwhile" in post(server, "open", asset=0, state="old", image=0)["error"]
        assert files_in(tmp_path) == before
        assert post(server, "save", BLACK, texture=0)["backups"] == ["skin.png.bak"]


def test_the_original_is_kept_once_over_several_runs(card):
    skin, original = card.with_name("skin.png"), card.with_name("skin.png").read_bytes()
    for value in (1, 2):
        with serving(card, paint=True) as server:
            about_asset(server, "open", image=0)
            post(server, "save", bytes([value]) * len(BLACK), texture=0)
        assert (read_image(skin.read_bytes()) == (value, value, value, 255)).all()
    assert [each.read_bytes() for each in card.parent.glob("*.bak*")] == [original]


def test_a_new_texture_never_takes_the_place_of_a_file(tmp_path):
    path = model(tmp_path, [square()])
    with serving(path, paint=True) as server:
        assert "error" in about_asset(server, "new", material=0, side=100_000, name="a.png")
        about_asset(server, "new", material=0, side=8, name="a.png")
        (tmp_path / "a.png").write_text("theirs")
        before = files_in(tmp_path)
        assert "already" in post(server, "save", BLACK, texture=0)["error"]
        assert files_in(tmp_path) == before


def test_the_image_beside_an_obj_is_saved_in_its_place(card):
    card.with_name("a.mtl").write_text("newmtl skin\nmap_Kd skin.png\n")
    card.with_name("a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl skin\nf 1/1 2/1 3/1\n")
    with serving(card.with_name("a.obj"), paint=True) as server:
        about_asset(server, "open", image=0)
        post(server, "save", BLACK, texture=0)
    assert not read_image(card.with_name("skin.png").read_bytes())[..., :3].any()


def test_an_image_inside_a_glb_is_saved_beside_it(card, tmp_path):
    path = ogretool.convert(card, tmp_path / "out/card.glb").output
    before = path.read_bytes()
    with serving(path, paint=True) as server:
        assert "inside" in about_asset(server, "open", image=0)["file"]["obstacle"]
        assert "another name" in post(server, "save", BLACK, texture=0)["error"]
        post(server, "save", BLACK, texture=0, name="mine.png")
    assert path.read_bytes() == before
    assert (read_image(path.with_name("mine.png").read_bytes()) == (0, 0, 0, 255)).all()
