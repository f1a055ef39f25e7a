"""Uses `ogretool.live` in OGRE 14.6 for the tests, the sweep and the benchmark, and prints the result as JSON.

driver test                             run in_engine.py
driver resave FILE OUT...               load and save each pair, in an engine that has no resources of its own
driver picture FILE OUT EYE LOOK [MAP]  as `ogre-live` takes it, less the billboards that OGRE's loader skips
driver time FILE                        CPU seconds for a flat scene of cube.mesh, and for a plain loop
"""

import json
import os
import runpy
import sys
import time
import traceback
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import Ogre

import ogretool
from ogretool.live.assets import resource_groups
from tests.outside import TOOLS

PROBE = SimpleNamespace(**runpy.run_path(str(TOOLS / "ogre-live/live.py")))


@contextmanager
def empty_engine():
    """The root node of a new scene manager. Afterwards the engine forgets all resources."""
    root, groups = Ogre.Root.getSingleton(), Ogre.ResourceGroupManager.getSingleton()
    manager = root.createSceneManager()
    try:
        yield manager.getRootSceneNode()
    finally:
        root.destroySceneManager(manager)
        Ogre.ParticleSystemManager.getSingleton().removeAllTemplates()
        for group in resource_groups():
            groups.destroyResourceGroup(group)
        groups.createResourceGroup(Ogre.RGN_DEFAULT, True)


def test(_manager, *options):
    import pytest

    tests = Path(__file__).with_name("in_engine.py")
    if status := pytest.main(["-q", "--tb=short", "--noconftest", "-p", "no:cacheprovider", str(tests), *options]):
        raise RuntimeError(f"pytest ended with {status!r}")
    return "passed"


def resave(_manager, *paths):
    """What was missing or lost, by output."""
    warnings = {}
    for source, output in zip(paths[::2], paths[1::2], strict=True):
        with empty_engine() as top:
            findings = [*ogretool.live.load(source, top).findings, *ogretool.live.save(top, output).findings]
        warnings[output] = [str(each) for each in findings if each.rule in ("convert/loss", "convert/missing-file")]
    return warnings


def picture(manager, path, output, eye, look, map_name=None):
    loaded = ogretool.live.load(path, manager.getRootSceneNode(), map=map_name)
    manager.destroyAllBillboardSets()
    eye, look = ([float(each) for each in point.split(",")] for point in (eye, look))
    arguments = SimpleNamespace(file=Path(path), output=output, eye=eye, look=look, fov=60)
    PROBE.shoot(Ogre.Root.getSingleton(), manager, arguments)
    return len(loaded)


def seconds(_manager, path):
    """The best of a few runs. The managers stay, since taking a large flat scene down takes OGRE quadratic time."""
    PROBE.add_resources([Path(path).parent])
    nodes = ogretool.load(path).root.root.children
    rows = [(each.name, each.position, each.rotation, each.scale, each.objects[0].name) for each in nodes]
    del nodes

    def loop(top):
        manager = top.getCreator()
        for name, position, rotation, scale, entity in rows:
            node = top.createChildSceneNode(name, position, rotation)
            node.setScale(scale)
            node.setInitialState()
            node.attachObject(manager.createEntity(entity, "cube.mesh"))

    def timed(way):
        top, start = Ogre.Root.getSingleton().createSceneManager().getRootSceneNode(), time.process_time()
        way(top)
        spent = time.process_time() - start
        assert len(top.getChildren()) == len(rows)
        return spent

    ways = {"loop": loop, "load": lambda top: ogretool.live.load(path, top)}
    rounds = [{name: timed(way) for name, way in ways.items()} for _ in range(3)]
    return {name: min(each[name] for each in rounds) for name in ways}


if __name__ == "__main__":
    status = 0
    try:
        command = {"test": test, "resave": resave, "picture": picture, "time": seconds}[sys.argv[1]]
        print(json.dumps(command(PROBE.start(os.devnull)[1], *sys.argv[2:])))  # noqa: T201
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)  # the bindings crash when Python tears them down in its own order
