"""The operations that merge, split and reorder vertices, or add to them."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import ogretool
from ogretool.geometry.arrays import dot
from ogretool.geometry.vertex_cache import cache_misses
from ogretool.model.mesh import Mesh, Operation, Semantic, SubMesh, VertexData
from ogretool.model.mesh.extras import LodIndices, LodLevel, MorphKey, Pose, VertexAnimation, VertexTrack
from tests.mesh_operations.shapes import (
    as_drawn,
    at_corners,
    converted,
    cube,
    face_normals,
    lattice,
    mesh_of,
    messages,
    sheet,
    skinned,
    torus,
    unindexed,
)
from tests.meshes.samples import everything, plain


def tangents_of(vertices):
    return vertices.floats(Semantic.TANGENT)


def folded_and_mirrored():
    """A roof whose ridge is a mirror of its UVs, with weights, a pose, a morph key and a level of detail."""
    mesh = skinned(sheet(4, lambda u, v: abs(u - 0.5)), lambda positions: positions[:, 0])
    vertices = mesh.submeshes[0].vertices
    vertices.elements[2].data[:, 0] = abs(vertices.uvs[0][:, 0] - 0.5)
    mesh.poses = [Pose("lift", 0, np.array([12, 2, 3]), np.float32([[0, 1, 0], [0, 2, 0], [0, 3, 0]]))]
    track = VertexTrack(0, True, [MorphKey(0.0, vertices.positions * np.float32([1, -1, 1]), vertices.normals)])
    mesh.animations = [VertexAnimation("flap", 1.0, [track])]
    mesh.lods = [LodLevel(9.0, None, [LodIndices(np.array([0, 2, 22, 22, 20, 0, 2, 4, 24, 24, 22, 2]), 0, 12)])]
    return mesh


@pytest.mark.parametrize("make", [everything, folded_and_mirrored])
@pytest.mark.parametrize("options", [{"weld": True}, {"optimize": True}, {"tangents": True}, {"normals": 30}])
def test_all_that_names_a_vertex_stays_right(tmp_path, make, options):
    original = make()
    mesh, _ = converted(original, tmp_path, **options)
    for level in range(len(original.lods) + 1):
        assert as_drawn(mesh, level) == as_drawn(original, level)
    assert plain(original) == plain(make())


def test_tangents_split_at_a_mirror_on_every_level(tmp_path):
    mesh, done = converted(folded_and_mirrored(), tmp_path, tangents=True)
    assert (done.figures["vertices_before"], done.figures["vertices_after"]) == (25, 30)
    for level in (0, 1):
        sides = np.sign(at_corners(mesh, level).mean(axis=1)[:, 0] - 0.5)
        # On the right U runs along +X and V along -Z, so up the image is +Z, against normal x tangent.
        assert np.allclose(at_corners(mesh, level, tangents_of), sides[:, None, None] * (1, 0, 0, -1), atol=1e-6)
    vertices = mesh.submeshes[0].vertices
    assert vertices.element(Semantic.TANGENT).source != vertices.element(Semantic.POSITION).source


def test_tangents_are_unit_and_upright_even_where_uvs_have_no_area(tmp_path):
    original = torus(12, 8)
    original.submeshes[0].vertices.elements[2].data[:40] = 0
    vertices = converted(original, tmp_path, tangents=True)[0].submeshes[0].vertices
    tangents = tangents_of(vertices)[:, :3]
    assert np.allclose([dot(tangents, tangents) - 1, dot(tangents, vertices.normals)], 0, atol=1e-5)


def test_tangents_say_what_they_lack(tmp_path):
    bare = sheet(1).submeshes[0]
    del bare.vertices.elements[1]
    _, done = converted(Mesh([*cube().submeshes, replace(bare, name="lid")]), tmp_path, tangents=True)
    assert messages(done) == [
        "no tangents for submesh 0 ('M'): it has no UVs, which tangents follow",
        "no tangents for submesh 1 ('lid'): it has no normals; --normals ANGLE makes them",
    ]


def test_normals_are_hard_past_the_angle_and_smooth_up_to_it(tmp_path):
    smooth, _ = converted(cube(), tmp_path, normals=90, weld=True)
    vertices = smooth.submeshes[0].vertices
    assert (vertices.count, np.allclose(vertices.normals, vertices.positions / 3**0.5)) == (8, True)
    hard, _ = converted(smooth, tmp_path, normals=89)
    assert hard.submeshes[0].vertices.count == 24
    assert np.allclose(at_corners(hard, 0, lambda each: each.normals), face_normals(hard)[:, None])


def test_new_normals_reach_morph_keys_and_tangents(tmp_path):
    with_tangents, _ = converted(folded_and_mirrored(), tmp_path, tangents=True)
    mesh, _ = converted(with_tangents, tmp_path, normals=30)
    vertices, key = mesh.submeshes[0].vertices, mesh.animations[0].tracks[0].morph_keys[0]
    assert np.allclose(key.normals, vertices.normals * (-1, 1, 1))
    assert np.allclose(dot(tangents_of(vertices)[:, :3], vertices.normals), 0, atol=1e-6)


def test_welding_joins_only_what_is_the_same_but_for_rounding(tmp_path):
    loose = unindexed(torus(12, 8))
    loose.submeshes[0].vertices.elements[0].data[::2] *= np.float32(1 + 2e-7)
    assert converted(loose, tmp_path, weld=True)[1].figures["vertices_after"] == 13 * 9
    parted = skinned(unindexed(sheet(1)), lambda _: [0, 0, 0, 0, 0, 1])
    assert converted(parted, tmp_path, weld=True)[1].figures["vertices_after"] == 5
    posed = replace(unindexed(sheet(1)), poses=[Pose("open", 0, np.array([5]), np.float32([[0, 1, 0]]))])
    assert converted(posed, tmp_path, weld=True)[1].figures["vertices_after"] == 5


def test_optimizing_orders_drops_and_narrows(tmp_path):
    uvs, triangles = lattice(40, 40)
    shuffled = np.random.default_rng(0).permutation(np.vstack([triangles, [(5, 5, 6)]]))
    original = mesh_of(np.pad(uvs, ((0, 7), (0, 1))), shuffled)
    original.submeshes[0].wide_indices = True
    mesh, done = converted(original, tmp_path, optimize=True)
    (submesh,) = mesh.submeshes
    assert (len(submesh.indices), submesh.vertices.count, submesh.index_bits) == (3 * 3200, 41 * 41, 16)
    assert np.diff(np.maximum.accumulate(submesh.indices)).max() == 1
    assert done.figures["cache_misses_before"] > 2.9 > 0.7 > done.figures["cache_misses_after"]


def test_the_cache_is_first_in_first_out_and_holds_sixteen():
    assert cache_misses(np.array([*range(16), 0, 0]).reshape(-1, 3)) == 16
    assert cache_misses(np.array([*range(16), 0, 16, 0, 0, 0]).reshape(-1, 3)) == 18


def awkward_for_shadows():
    """A strip and a list with a fin and a degenerate triangle, in two vertex sets that touch."""
    (box,) = cube().submeshes
    box.indices = np.concatenate([box.indices, [0, 1, 9, 2, 2, 3, 1, 0, 14]])
    strip = SubMesh(
        "BaseWhite", cube().submeshes[0].vertices, np.array([0, 1, 2, 3, 9, 9, 12]), Operation.TRIANGLE_STRIP
    )
    return Mesh([box, strip])


def test_a_cube_has_a_closed_edge_list(tmp_path):
    mesh, done = converted(cube(), tmp_path, edge_lists=True)
    assert (mesh.edge_lists[0].closed, done.figures) == (True, {"edges": 18, "open_edges": 0})


def test_edge_lists_are_those_that_ogre_builds(tmp_path, engines):
    ours, done = converted(awkward_for_shadows(), tmp_path, edge_lists=True)
    ogretool.save(awkward_for_shadows(), tmp_path / "its.mesh")
    subprocess.run(["OgreMeshUpgrader", "its.mesh"], cwd=tmp_path, check=True, capture_output=True)
    assert done.figures["open_edges"] > 0
    assert plain(ours.edge_lists) == plain(ogretool.load(tmp_path / "its.mesh").root.edge_lists)


def test_edge_lists_that_ogre_would_misread_are_not_stored(tmp_path):
    mesh, done = converted(everything(), tmp_path, edge_lists=True)
    assert (mesh.edge_lists, [finding.rule for finding in done.findings]) == ([], ["convert/skipped-submesh"])


def test_stripping_leaves_the_rest(tmp_path):
    original = everything()
    original.submeshes[1].vertices.elements[2].source = 1
    original.submeshes[1].vertices.elements[3].source = 2
    mesh, _ = converted(original, tmp_path, strip=["levels,tangents", "skeleton", "edge-lists", "colors"])
    assert [noun for noun, count in mesh.extras().items() if count][:2] == ["pose", "vertex animation"]
    assert not mesh.edge_lists
    assert [(each.label, each.source) for each in mesh.submeshes[1].vertices.elements] == [
        ("position", 0), ("normal", 0), ("uv0", 1),
    ]  # fmt: skip


def test_operations_without_a_kernel_do_not_load_numba(tmp_path):
    ogretool.save(torus(8, 8), tmp_path / "a.mesh")
    options = "weld=True, normals=40, tangents=True, edge_lists=True, strip='colours', rename_material='M=N'"
    script = f"import ogretool, sys; ogretool.convert(*sys.argv[1:], {options}); sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.mesh", tmp_path / "b.mesh"], check=True)


@pytest.mark.parametrize("seed", range(12))
def test_every_operation_takes_a_tangle(tmp_path, seed):
    """Unused vertices, degenerate and doubled triangles, shared vertices, strips, fans and lines."""
    random = np.random.default_rng(seed)

    def vertices():
        positions, normals, uvs = (random.integers(-1, 2, (30, width)).astype(float) for width in (3, 3, 2))
        return VertexData.from_arrays(positions, normals=normals, uvs=[uvs])

    operations = [Operation.TRIANGLE_LIST, *random.choice(list(Operation), 2)]
    submeshes = [
        SubMesh(
            "M", vertices() if random.random() < 0.6 else None, random.integers(0, 30, 6 * random.integers(5)), kind
        )
        for kind in operations
    ]
    mesh = Mesh(submeshes, vertices())
    steps = [{"edge_lists": True}, {"lod": "60,30"}, {"tangents": True}, {"normals": 50}, {"weld": True}]
    for options in [*random.permutation(steps), {"simplify": 70}, {"optimize": True}]:
        mesh, done = converted(mesh, tmp_path, **options)
        assert [each.rule for each in ogretool.load(done.output).report.findings] == []
        assert all(np.isfinite(element.data).all() for each in mesh.vertex_sets().values() for element in each.elements)
