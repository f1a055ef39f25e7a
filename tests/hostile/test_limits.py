"""Past a limit the refusal is clear, under a memory cap; and no name leads out of the resource places."""

import json
import subprocess
import sys
import zipfile

import pytest

from tests.hostile import swollen
from tests.hostile.damage import cap_memory
from tests.level_to_scene.game import crate, install, picture
from tests.levels.building import room
from tests.outside import REPOSITORY


def capped(*arguments):
    command = [sys.executable, "-m", "ogretool", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=REPOSITORY, preexec_fn=cap_memory, check=False)


def zip_bomb(folder, _):
    with (
        zipfile.ZipFile(folder / "a.pk3", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("maps/a.bsp", "w") as member,
    ):
        for _ in range(33):
            member.write(bytes(1 << 24))
    return folder / "a.pk3"


def huge_file(folder, size):
    with (folder / "a.scene").open("wb") as sparse:
        sparse.truncate(size)
    return folder / "a.scene"


def huge_image(folder, side):
    header = bytearray(picture())
    header[12:16] = side.to_bytes(2, "little") * 2
    return install(folder, room(crate("big")), files={"big.tga": bytes(header)})


@pytest.mark.parametrize(
    ("make", "count", "limit"),
    [
        (swollen.nested_nodes, 100_000, "nesting"),
        (swollen.shared_indices, 100_000, "triangles"),
        (swollen.patches, 40_000, "triangles"),
        (zip_bomb, 0, "file-bytes"),
        (huge_file, 3 << 30, "file-bytes"),
        (huge_image, 10_000, "image-pixels"),
        (huge_image, 60_000, "image-pixels"),
    ],
)
def test_past_a_limit_the_message_names_the_flag(tmp_path, make, count, limit):
    result = capped("convert", make(tmp_path, count), tmp_path / "out" / "a.bscene")
    assert (result.returncode, f"--max {limit}=" in result.stderr) == (1, True), result.stderr
    assert not (tmp_path / "out").exists()


def test_a_limit_can_be_moved_either_way(tmp_path, cli):
    deep = swollen.nested_nodes(tmp_path, 3_000)
    statuses = [
        cli("convert", deep, tmp_path / "a.bscene", *flags).exit_code for flags in ([], ["--max", "nesting=4K"])
    ]
    assert statuses == [1, 0]
    assert "did you mean 'nesting'" in cli("inspect", deep, "--max", "nestng=1").stderr


def test_an_import_cycle_ends(tmp_path, cli):
    swollen.import_cycle(tmp_path, 20)
    assert cli("validate", tmp_path).exit_code in (0, 1)


SECRET = b"top secret"


@pytest.fixture
def inside(tmp_path):
    """A folder of assets, with a link to a folder beside it that holds a secret image."""
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "secret.png").write_bytes(picture(kind="PNG") + SECRET)
    (tmp_path / "outside" / "secret.txt").write_bytes(SECRET)
    (tmp_path / "inside").mkdir()
    (tmp_path / "inside" / "link").symlink_to(tmp_path / "outside")
    return tmp_path / "inside"


def leaks(cli, source, *flags):
    out = source.parent.parent / "out"
    results = [cli("convert", source, out / f"a.{suffix}", *flags) for suffix in ("scene", "glb", "obj")]
    results += [cli("inspect", source, "--dump"), cli("validate", source)]
    assert all(result.exit_code in (0, 1) for result in results)
    seen = [result.output.encode() for result in results] + [
        path.read_bytes() for path in out.rglob("*") if path.is_file()
    ]
    return any(SECRET in each for each in seen)


@pytest.mark.parametrize("name", ["../outside/secret.png", "link/secret.png", "{}/secret.png", "file://{}/secret.png"])
def test_no_format_reaches_a_file_outside(inside, cli, name):
    name = name.format(inside.parent / "outside")
    (inside / "a.mtl").write_text(f"newmtl m\nmap_Kd {name}\n")
    (inside / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n")
    (inside / "a.material").write_text(
        f'material m {{ technique {{ pass {{ texture_unit {{ texture "{name}"\n}} }} }} }}'
    )
    plane = '<plane name="p" material="m" width="1" height="1" xSegments="1" ySegments="1" numTexCoordSets="1"/>'
    (inside / "a.scene").write_text(f'<scene formatVersion="1.1"><nodes><node name="n">{plane}</node></nodes></scene>')
    assert cli("convert", inside / "a.scene", inside / "b.gltf").exit_code == 0
    document = json.loads((inside / "b.gltf").read_text()) | {"images": [{"uri": name}], "textures": [{"source": 0}]}
    document["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    (inside / "b.gltf").write_text(json.dumps(document))
    sources = [inside / "a.obj", inside / "a.scene", inside / "b.gltf"]
    assert [leaks(cli, source, "--bundle") for source in sources] == [False] * 3
    # The same files do bring the image in once its folder is a resource place.
    assert all(leaks(cli, source, "--bundle", "-r", inside.parent / "outside") for source in sources[:2])


def test_an_xml_entity_is_not_fetched(inside, cli):
    doctype = f'<!DOCTYPE scene [<!ENTITY x SYSTEM "file://{inside.parent}/outside/secret.txt">]>'
    (inside / "a.scene").write_text(
        f'{doctype}<scene formatVersion="1.1"><nodes><node name="n"><userData>&x;</userData></node></nodes></scene>'
    )
    assert not leaks(cli, inside / "a.scene")
