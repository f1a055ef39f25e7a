"""Small assets, written as text."""

from pathlib import Path

import ogretool

MESH = """<mesh><submeshes><submesh material="{material}" usesharedvertices="false">
<faces count="{count}">{faces}</faces><geometry vertexcount="3"><vertexbuffer positions="true">
<vertex><position x="0" y="0" z="0"/></vertex><vertex><position x="1" y="0" z="0"/></vertex>
<vertex><position x="0" y="1" z="0"/></vertex></vertexbuffer></geometry></submesh></submeshes></mesh>"""


def put(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def scene(*meshes):
    nodes = "".join(f'<node name="n{n}"><entity name="e{n}" meshFile="{m}"/></node>' for n, m in enumerate(meshes))
    return f'<scene formatVersion="1.1"><nodes>{nodes}</nodes></scene>'


def mesh_xml(triangles=1, material="BaseWhite"):
    return MESH.format(material=material, count=triangles, faces='<face v1="0" v2="1" v3="2"/>' * triangles)


def put_mesh(name, triangles=1, material="BaseWhite", **options):
    xml = put(f"{name}.tmp.xml", mesh_xml(triangles, material))
    made = ogretool.convert(xml, f"{name}.tmp", to="mesh", **options).output
    xml.unlink()
    return made.replace(name)


def material(name, red=1):
    return f"material {name}\n{{\n technique\n {{\n  pass\n  {{\n   diffuse {red} 0 0\n  }}\n }}\n}}\n"


def put_props(folder, count):
    """Meshes that each have a script of their own."""
    pattern = put_mesh(folder / "pattern.mesh", material="prop00000")
    data = pattern.read_bytes()
    pattern.unlink()
    for name in (f"prop{number:05}" for number in range(count)):
        put(folder / f"{name}.mesh", data.replace(b"prop00000", name.encode()))
        put(folder / f"{name}.material", material(name))
    return folder


def triangles_in(path):
    bundle = ogretool.load(path)
    meshes = [bundle.mesh(each.mesh) for _, each in bundle.root.objects(ogretool.Entity)]
    return sum(len(mesh.triangles_of(submesh)) for mesh in meshes for submesh in mesh.submeshes)


def files_in(folder="."):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }
