"""`validate` on a whole game, on many small scenes and on one, each against the time of importing numpy."""

from benchmarks.measure import IMPORT_NUMPY, OGRETOOL, Row, best_costs
from tests.outside import OPENARENA
from tests.validate.assets import image, mesh, textured, write

SCENES, ENTITIES, MESHES = 1000, 10, 200


def small_scene(number):
    nodes = "".join(
        f'<node name="node{each}">\n<position x="{each}" y="0" z="{number}"/>\n'
        '<rotation qw="1" qx="0" qy="0" qz="0"/>\n'
        f'<entity name="prop{each}" meshFile="prop{(number * 7 + each) % MESHES}.mesh"/>\n</node>\n'
        for each in range(ENTITIES)
    )
    return f'<scene formatVersion="1.1">\n<nodes>\n{nodes}</nodes>\n</scene>\n'


def write_project(folder):
    """Scenes of ten entities in twenty folders. Each mesh has a script and an image of its own."""
    for number in range(MESHES):
        name = f"prop{number}"
        files = {
            f"{name}.mesh": mesh(name),
            f"{name}.material": textured(name, f"{name}.png"),
            f"{name}.png": image(64),
        }
        write(folder / "props", files)
    return write(folder, {f"scenes/{number % 20}/{number}.scene": small_scene(number) for number in range(SCENES)})


def run(folder):
    project = write_project(folder / "project")
    jobs = [
        ("validate one small scene", [project / "scenes/0/0.scene", "-r", project / "props"], 3),
        ("validate 1,000 small scenes", [project], 25),
    ]
    for name, arguments, target in jobs:
        cost, numpy = best_costs([*OGRETOOL, "validate", *arguments, "--strict"], IMPORT_NUMPY, runs=5)
        yield Row.timed(name, cost.seconds, numpy.seconds, target, "x importing numpy")
    if OPENARENA.is_dir():
        cost, numpy = best_costs([*OGRETOOL, "validate", OPENARENA], IMPORT_NUMPY, allowed=(0, 1))
        yield Row.timed("validate OpenArena's 72 maps", cost.seconds, numpy.seconds, 40, "x importing numpy")
