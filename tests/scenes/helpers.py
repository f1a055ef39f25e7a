from pathlib import Path

from ogretool.core.options import ReadOptions, WriteOptions
from ogretool.formats import bscene, dotscene
from ogretool.formats.context import ReadContext, WriteContext
from ogretool.geometry.transform import FORWARD, rotate
from ogretool.model.mesh.manual_object import ManualObject
from ogretool.model.scene import Entity, SceneObject

DATA = Path(__file__).parent / "data"

OGREMAX = 'ogreMaxVersion="2.6"'
EASY_OGRE = 'author="EasyOgreExporter"'
MAYA = 'author="LFA Scene Manager v4"'
OGITOR = 'generator="Ogitor 0.5"'
BLENDER2OGRE = 'exported_by="me"'

PLANE_SIZE = 'width="2" height="2" numTexCoordSets="1" uTile="1" vTile="1" hasNormals="true" material="BaseWhite"'
PLANE_AXES = '<normal x="0" y="1" z="0"/><upVector x="0" y="0" z="1"/>'
MODES = 'interpolationMode="linear" rotationInterpolationMode="linear"'


def document(nodes="", rest="", root=""):
    return f'<scene formatVersion="1.1" {root}>\n<nodes>{nodes}</nodes>{rest}</scene>'


def on_node(inside, root=""):
    """A scene of one node, `n`."""
    return document(f'<node name="n">{inside}</node>', root=root)


def animation(inside="", attributes=f'name="a" length="2" {MODES}'):
    return f"<animations><animation {attributes}>{inside}</animation></animations>"


def read_with_findings(text, **options):
    context = ReadContext(options=ReadOptions(**options))
    return dotscene.read(text if isinstance(text, bytes) else text.encode(), context), context.report.findings


def read(text, **options):
    return read_with_findings(text, **options)[0]


def read_node(inside, root="", **options):
    return read(on_node(inside, root), **options).root.children[0]


def write(scene, **options):
    return dotscene.write(scene, WriteContext(options=WriteOptions(**options)))


def to_binary(scene):
    return bscene.write(scene, WriteContext())


def from_binary(data):
    return bscene.read(data, ReadContext())


def placed(scene, name):
    """An object, its world position and the way that it faces."""
    for node, world in scene.placed_nodes():
        for thing in node.objects:
            if thing.name == name:
                return thing, world.position, rotate(world.rotation, FORWARD)
    raise KeyError(name)


def objects(scene):
    return [thing for _, thing in scene.objects(SceneObject)]


def meaning(scene):
    twin = scene.copy()
    for node in twin.nodes():
        node.objects = [each.as_authored() if isinstance(each, Entity) else each for each in node.objects]
    return twin


def triangles(*materials):
    """A mesh with a submesh for each material."""
    builder = ManualObject()
    for material in materials:
        builder.begin(material)
        builder.position([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
        builder.triangle(0, 1, 2)
        builder.end()
    return builder.convert_to_mesh()
