import numpy as np
import pytest
import trimesh

from ogretool import AssetError, ManualObject
from ogretool.model.mesh import Operation, Semantic
from tests.meshes.samples import SQUARE, coloured_quad, encode, plain


def opened(operation="triangle_list", vertices=0):
    manual = ManualObject("ramp")
    manual.begin("Stone", operation)
    for corner in SQUARE[:vertices]:
        manual.position(corner)
    return manual


def finished(manual):
    manual.end()
    return manual.convert_to_mesh()


def test_values_carry_forward_and_the_layout_is_ogres():
    mesh = coloured_quad()
    vertices = mesh.submeshes[0].vertices
    assert [element.label for element in vertices.elements] == ["position", "normal", "diffuse", "uv0"]
    assert vertices.element(Semantic.DIFFUSE).data.tolist() == [[255, 127, 63, 255]] * 2 + [[0, 0, 255, 127]] * 2
    assert vertices.uvs[0].tolist() == [[0, 0], [1, 0], [1, 1], [1, 1]]
    assert mesh.submeshes[0].indices.tolist() == [0, 1, 2, 2, 3, 0]
    assert mesh.bounds.maximum == pytest.approx((1.01, 1.01, 0))
    assert mesh.bounds.radius == pytest.approx(2**0.5)


def test_the_file_is_the_one_that_ogre_writes(corpus):
    assert encode(coloured_quad())[0] == (corpus / "mesh/generated/manual-quad-ogre1.12.mesh").read_bytes()


def test_arrays_and_single_vertices_mix():
    manual = ManualObject()
    manual.begin("M")
    corners = SQUARE[:2].copy()
    manual.position(corners)
    corners[:] = 9
    manual.normal(0, 0, 1)
    manual.colour(np.array([[255, 127, 63]] * 2, np.uint8))
    manual.texture_coord([(0, 0), (1, 0)])
    manual.position(SQUARE[2:])
    manual.texture_coord((1, 1))
    manual.colour(0, 0, 1, 0.5)
    manual.index(0)
    manual.index(np.array([1, 2]))
    manual.triangle([(2, 3, 0)])
    assert plain(finished(manual)) == plain(coloured_quad())


def test_every_byte_colour_is_kept():
    manual = opened("point_list")
    manual.position(np.zeros((256, 3)))
    colours = np.arange(256, dtype=np.uint8).repeat(4).reshape(-1, 4)
    manual.colour(colours)
    assert np.array_equal(finished(manual).submeshes[0].vertices.element(Semantic.DIFFUSE).data, colours)


def test_sections_operations_uv_sets_and_tangents():
    manual = ManualObject()
    for operation in Operation:
        manual.begin(operation.name, operation)
        manual.position(np.arange(18).reshape(6, 3))
        manual.tangent(1, 0, 0)
        manual.texture_coord(0.5)
        manual.texture_coord(1, 2, 3)
        manual.end()
    manual.begin("Empty", "OT_LINE_LIST")
    mesh = finished(manual)
    assert [submesh.operation for submesh in mesh.submeshes] == list(Operation)
    assert [len(mesh.primitives_of(submesh)) for submesh in mesh.submeshes] == [6, 3, 5, 2, 4, 4]
    layout = [(element.label, element.type) for element in mesh.submeshes[0].vertices.elements]
    assert layout == [("position", 2), ("uv0", 0), ("uv1", 2), ("tangent", 2)]


@pytest.mark.parametrize(("largest", "bits"), [(65535, 16), (65536, 32)])
def test_only_a_large_index_widens_a_section(largest, bits):
    manual = opened()
    manual.position(np.zeros((70000, 3)))
    manual.quad(np.array([[0, 1, 2, largest]]))
    assert finished(manual).submeshes[0].index_bits == bits


def test_a_trimesh_brings_its_normals_colours_and_uvs():
    box, manual = trimesh.creation.box(), ManualObject()
    manual.add_trimesh(box)
    box.visual.face_colors = [255, 0, 0, 255]
    manual.add_trimesh(box, "Faces")
    box.visual = trimesh.visual.ColorVisuals(box, vertex_colors=[0, 255, 0, 255])
    manual.add_trimesh(box, "Vertices")
    box.visual = trimesh.visual.TextureVisuals(uv=np.full((8, 2), 0.25))
    manual.add_trimesh(box, "Image")
    bare, faces, vertices, image = (submesh.vertices for submesh in manual.convert_to_mesh().submeshes)
    assert np.allclose(bare.normals, box.vertex_normals)
    assert (faces.count, faces.colours[0].tolist(), vertices.colours[0].tolist()) == (36, [1, 0, 0, 1], [0, 1, 0, 1])
    assert image.uvs[0][0].tolist() == [0.25, 0.75]


MISTAKES = {
    "vertex 3: a normal is first given here": lambda m: m.normal(0, 1, 0),
    "vertex 3: UV set 0 is first given here": lambda m: m.texture_coord(0, 1),
    "vertex 4: index 2 is out of range: it is 4, and the section has 4": lambda m: m.triangle(0, 1, 4),
    "vertex -1: index 5 is out of range": lambda m: (m.triangle(0, 1, 2), m.index(np.array([0, 1, -1]))),
    "vertex 3: the triangle_list ends in a partial triangle: it has 4 indices": lambda m: m.index(0, 1, 2, 3),
    "vertex 3: the triangle_list ends in a partial triangle: it has 4 vertices": lambda m: None,
    "vertex 4: position() takes 3 numbers, not 2": lambda m: m.position(1, 2),
    "vertex 4: position() takes numbers": lambda m: m.position(np.zeros((2, 2, 3))),
    "vertex 4: position() has a number that is not finite": lambda m: (m.position(1e99, 0, 0), m.triangle(0, 1, 2)),
    "vertex 3: normal() has 2 rows, and position() had 1": lambda m: m.normal(SQUARE[:2]),
    "quad() takes 4 indices, not 3": lambda m: m.quad(0, 1, 2),
    "indices are whole numbers": lambda m: m.triangle(0, 1, 2.0),
    "rows of indices differ": lambda m: m.triangle([(0, 1, 2), (0, 1)]),
    "begin() is called before": lambda m: m.begin(),
    "convert_to_mesh() is called before": lambda m: m.convert_to_mesh(),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_names_its_section_and_vertex(words):
    manual = opened(vertices=4)
    with pytest.raises(AssetError) as caught:
        MISTAKES[words](manual)
        manual.end()
    assert str(caught.value).startswith("manual object 'ramp', section 0 ('Stone')")
    assert words in str(caught.value)


def test_mistakes_of_order_and_kind():
    with pytest.raises(AssetError, match="outside a section"):
        ManualObject().position(0, 0, 0)
    with pytest.raises(AssetError, match="no section with vertices"):
        finished(opened())
    with pytest.raises(AssetError, match="before the first position"):
        opened().normal(0, 1, 0)
    with pytest.raises(AssetError, match="needs a triangle_list"):
        opened("line_list").triangle(0, 1, 2)
    with pytest.raises(AssetError, match="partial line"):
        opened("line_strip", 1).end()
    with pytest.raises(AssetError, match="did you mean 'line_list'"):
        opened("lines_list")
    manual = opened(vertices=1)
    for _ in range(8):
        manual.texture_coord(0, 0)
    with pytest.raises(AssetError, match="at most 8 UV sets"):
        manual.texture_coord(0, 0)
    manual.position(1, 0, 0)
    with pytest.raises(AssetError, match="3 numbers here, and 2 on vertex 0"):
        manual.texture_coord(0, 0, 0)
