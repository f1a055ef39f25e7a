"""The command, the server and the export, with no browser."""

import http.client
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from ogretool.core.limits import Limits, use_limits
from ogretool.jobs.convert import Job
from ogretool.viewer.gallery import Gallery
from tests.level_to_scene.game import CRATE, crate, install
from tests.levels.building import room
from tests.outside import EXAMPLES
from tests.viewer.browser import content_of, serving


def get(server, path, method="GET", **headers):
    with closing(http.client.HTTPConnection(*server.server_address)) as connection:
        connection.request(method, path.replace("TOKEN", server.token), headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def test_only_its_own_page_is_answered(grub):
    with serving(grub) as server:
        assert server.server_address[0] == "127.0.0.1"
        assert get(server, "/TOKEN/")[0] == get(server, "/TOKEN/data/0/document")[0] == 200
        assert get(server, "/data/0/document")[0] == get(server, "/wrong/")[0] == 403
        assert get(server, "/TOKEN/", Host="example.test")[0] == 403
        assert get(server, "/TOKEN/", Origin="http://example.test")[0] == 403
        assert get(server, "/TOKEN/", "PUT")[0] == 501
        assert get(server, "/TOKEN/../server.py")[0] == get(server, "/TOKEN/grub.mesh")[0] == 404
        for route in ("grub.mesh", "7/document", "0/image/grub_skin.png"):
            assert list(content_of(get(server, f"/TOKEN/data/{route}")[1])) == ["error"]


def test_limits_hold_in_the_servers_threads():
    with use_limits(Limits(objects=2)), serving(EXAMPLES / "courtyard/courtyard.scene") as server:
        assert "--max" in content_of(get(server, "/TOKEN/data/0/document")[1])["error"]


def test_a_port_in_use_is_a_clear_error(cli, grub):
    with serving(grub) as server:
        result = cli("view", grub, "--no-browser", "--port", server.server_address[1])
    assert result.exit_code == 2
    assert "cannot listen on port" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_it_prints_its_address_and_ends_on_ctrl_c(grub):
    command = [sys.executable, "-m", "ogretool", "view", grub.parent, "--no-browser"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    ) as process:
        assert process.stdout.readline().startswith("http://127.0.0.1:")
        assert "Ctrl-C" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "error" not in process.stderr.read().lower()
        assert process.wait() == 0


def test_every_asset_of_a_folder_and_its_archives_opens(tmp_path, grub):
    level = install(tmp_path, room(crate()))
    shutil.copytree(EXAMPLES / "terrain", tmp_path / "terrain")
    with zipfile.ZipFile(tmp_path / "pak.pk3", "w") as archive:
        archive.write(level, "maps/packed.bsp")
        archive.write(grub, "models/packed.mesh")
    gallery = Gallery(tmp_path, Job())
    assert {"pak.pk3/maps/packed.bsp", "pak.pk3/models/packed.mesh"} < {each.name for each in gallery.assets}
    documents = [content_of(gallery.answer(f"{number}/document", {})) for number in range(len(gallery.assets))]
    assert {each.get("error") or each["kind"] for each in documents} == {
        "level",
        "mesh",
        "skeleton",
        "material",
        "terrain",
    }


def test_a_deform_keeps_its_numbers(tmp_path):
    script = f"{CRATE}\n{{\ndeformVertexes move 0 0 8 sin 0 1 0 2\n{{\nmap {CRATE}\n}}\n}}"
    document = content_of(Gallery(install(tmp_path, room(crate()), script), Job()).answer("0/document", {}))
    (motion,) = (motion for each in document["materials"] for motion in each["shader"]["motions"])
    assert (motion["kind"], motion["numbers"], motion["wave"]["frequency"]) == ("move", [0, 0, 8], 2)


def test_an_export_warns_of_what_it_lacks(cli, grub, tmp_path):
    grub.with_name("grub_skin.png").unlink()
    result = cli("view", grub, "--export", tmp_path / "page.html")
    assert result.exit_code == 0
    assert "grub_skin.png" in result.stderr


def test_a_failed_export_writes_nothing(cli, grub, tmp_path):
    assert cli("view", grub, "--export", grub).exit_code == 2
    grub.write_bytes(grub.read_bytes()[:99])
    assert cli("view", grub, "--export", tmp_path / "page.html").exit_code == 1
    assert not (tmp_path / "page.html").exists()
