"""Says what of a level, and of its game's files, did not reach the picture."""

from dataclasses import replace

import numpy as np

from ogretool.converters.level_to_scene.textures import MISSING_IMAGE
from ogretool.core.findings import counted
from ogretool.model.level import Level
from ogretool.model.level.records import FaceType
from ogretool.resources.bundle import Bundle


def report_undrawn(bundle: Bundle[Level]) -> None:
    level = bundle.root
    if len(level.fogs):
        bundle.report.loss(f"OGRE has no fog volumes: {counted(len(level.fogs), 'volume')} kept, but not drawn")
    if foliage := np.count_nonzero(level.faces["type"] > FaceType.FLARE):
        bundle.report.loss(f"{counted(int(foliage), 'foliage face')} left out")


def report_unread(bundle: Bundle[Level]) -> None:
    """What explains an image that is missing, or a surface that looks plain."""
    game, report = bundle.resources.game, bundle.report
    names, drawn = bundle.root.shader_names, set(bundle.root.faces["shader"][bundle.root.is_drawn].tolist())
    unscripted = [names[number] for number in drawn if not game.definitions(names[number])]
    for cause in (*bundle.resources.passed_over, *game.discarded_with(unscripted)):
        message = f"{cause.message}; the whole file is passed over, as in the game"
        report.findings.append(replace(cause, rule="convert/unread-file", severity="warning", message=message))
    if not game.script_files and any(finding.rule == MISSING_IMAGE for finding in report.findings):
        report.add("note", "convert/no-game", "no game was found around the level; -r names its folder or a pk3")
