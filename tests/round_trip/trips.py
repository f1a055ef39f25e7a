"""A small level with one of everything, as a scene to edit and compile back."""

import numpy as np

import ogretool
from ogretool.model.level import PLAYER_BOX, LevelEntity, records
from ogretool.model.level.queries import PLAYER_SOLID, LevelQueries
from ogretool.model.level.records import Contents, Surface
from tests.level_to_scene.game import convert, crate, node_named
from tests.levels.building import START, Box, arch, room

DOOR = {"classname": "func_door", "model": "*1", "angle": "90"}
MIST = "textures/test/mist"


def original():
    pool = Box((-200, -200, 0), (-100, -100, 32), "textures/test/water", Contents.WATER, drawn=False)
    mist = Box((-256, 100, 0), (256, 256, 64), MIST, Contents.FOG, drawn=False)
    slide = crate(surface_flags=Surface.SLICK)
    level = room(pool, mist, slide, arch(110), entities=[START, DOOR], models=[[Box((-8, -40, 0), (8, 40, 96))]])
    level.entities[1] = LevelEntity([("note", "first"), *START.items(), ("note", "second")])
    level.fogs = np.array([(MIST.encode(), 7, 5)], records.FOG)
    level.faces["fog"][3] = 0
    level.lightmaps[1][:] = (200, 100, 7)
    level.light_grid["ambient"] = (60, 20, 10)
    return level


class Trip:
    def __init__(self, folder, level=None, script=""):
        self.folder = folder / "out"
        self.scene = convert(folder, level or original(), script)[1]

    def node(self, name):
        return node_named(self.scene, name)

    def compile(self, **options):
        """The level, and what was reported as stale."""
        ogretool.save(self.scene.root, self.folder / "edited.bscene")
        result = ogretool.convert(self.folder / "edited.bscene", self.folder / "back" / "a.bsp", vis="none", **options)
        self.said = " | ".join(finding.message for finding in result.findings)
        self.figures = result.figures
        stale = [finding.message for finding in result.findings if finding.rule == "convert/stale-level-data"]
        return ogretool.load(result.output).root, " | ".join(stale)

    def edit_mesh(self, name, edit):
        mesh = ogretool.load(self.folder / name).root
        edit(mesh)
        ogretool.save(mesh, self.folder / name)


def floor_under(level, x, y):
    hit = LevelQueries(level).trace((x, y, 200), (x, y, -100), PLAYER_BOX, mask=PLAYER_SOLID)
    return round(float(hit["point"][2]) - 24)
