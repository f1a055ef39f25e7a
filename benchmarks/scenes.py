"""A scene of 100,000 nodes with an entity each, beside a bare lxml parse of the same XML."""

import math
import random
import sys

from benchmarks.measure import OGRETOOL, Row, best_costs

NODES = 100_000


def write_large_scene(path, nodes=NODES):
    """Write the scene as an exporter would, and return the bytes that its names take."""
    draw = random.Random(1).uniform
    names = 0
    with path.open("w") as stream:
        stream.write('<scene formatVersion="1.1">\n<nodes>\n')
        for number in range(nodes):
            half_turn, size = draw(0, math.pi), draw(0.5, 2)
            stream.write(
                f'<node name="n{number}">\n'
                f' <position x="{draw(-999, 999):g}" y="{draw(0, 99):g}" z="{draw(-999, 999):g}"/>\n'
                f' <rotation qw="{math.cos(half_turn):g}" qx="0" qy="{math.sin(half_turn):g}" qz="0"/>\n'
                f' <scale x="{size:g}" y="{size:g}" z="{size:g}"/>\n'
                f' <entity name="e{number}" meshFile="cube.mesh"/>\n'
                "</node>\n"
            )
            names += 2 * len(f"n{number}")
        stream.write("</nodes>\n</scene>\n")
    return names


def run(folder):
    xml, binary = folder / "large.scene", folder / "large.bscene"
    names = write_large_scene(xml)
    bare, convert, load = best_costs(
        [sys.executable, "-c", "import sys; from lxml import etree; etree.parse(sys.argv[1])", xml],
        [*OGRETOOL, "convert", xml, binary],
        [sys.executable, "-c", "import sys; from ogretool import load; load(sys.argv[1])", binary],
    )
    yield Row.timed("100,000 nodes, .scene to .bscene", convert.seconds, bare.seconds, 4, "x a bare lxml parse")
    yield Row("100,000 nodes, .scene to .bscene, memory", convert.megabytes, 300, "MB")
    yield Row("100,000 nodes, .bscene size less names", (binary.stat().st_size - names) / NODES, 90, "bytes a node")
    yield Row.timed("100,000 nodes, loading the .bscene", load.seconds, bare.seconds, 1, "x a bare lxml parse")
