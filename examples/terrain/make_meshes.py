"""Writes the meshes of the example world into the current folder. Each block is 100 units square."""

import math

import ogretool


def write_tile(name, cells, height):
    """`height` takes the shares of the way east and south."""
    tile = ogretool.ManualObject(name)
    tile.begin("BaseWhite")
    for row in range(cells + 1):
        for column in range(cells + 1):
            east, south = column / cells, row / cells
            tile.position(100 * east - 50, round(height(east, south), 3), 100 * south - 50)
            if row and column:
                corner = row * (cells + 1) + column
                tile.quad(corner - cells - 2, corner - 1, corner, corner - cells - 1)
    tile.end()
    ogretool.save(tile.convert_to_mesh(), f"{name}.mesh")


def knoll(east, south):
    return 12 * math.sin(math.pi * east) * math.sin(math.pi * south)


write_tile("knoll", 8, knoll)
write_tile("knoll_low", 2, knoll)
write_tile("cave_floor", 8, lambda east, south: 0)
write_tile("cave_ramp", 8, lambda east, south: 40 * (1 - east))
