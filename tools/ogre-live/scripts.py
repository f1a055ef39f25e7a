"""Judges many sets of scripts in one start of OGRE 14.6. Prints, as JSON, the errors and warnings of each."""

import json
import os
import re
import signal
import sys
import tempfile
from pathlib import Path

# The process is forked, so neither the software renderer nor numpy may have threads.
os.environ.update(LP_NUM_THREADS="0", MESA_SHADER_CACHE_DISABLE="true", OPENBLAS_NUM_THREADS="1")

import Ogre
import Ogre.Overlay
from live import start

SECONDS_EACH = 300
NAME_AFTER = r'(?m)^[ \t]*{}[ \t]+(?:"([^"\n]+)"|([^\s{{:]+))'


class Complaints(Ogre.LogListener):
    """Writes each line at once, so that a crash loses none."""

    def __init__(self, file):
        super().__init__()
        self.file = file

    def messageLogged(self, message, level, *_):
        if level >= Ogre.LML_WARNING:
            self.add("errors" if level == Ogre.LML_CRITICAL else "warnings", message)

    def add(self, kind, message):
        print(json.dumps([kind, message]), file=self.file, flush=True)

    def attempt(self, action, *arguments):
        try:
            action(*arguments)
        except RuntimeError as error:
            self.add("errors", f"Exception: {error}")


def locations(place):
    if place.is_dir():
        return [place]
    named = re.findall(r"(?m)^(?:FileSystem|Zip)=(.+)", place.read_text())
    return [path for name in named if (path := place.parent / name).exists()]


def names_of(keyword, folders):
    """The bindings cannot list what was defined, so the names come from the scripts' text."""
    files = (file for folder in folders if folder.is_dir() for file in sorted(folder.iterdir()))
    suffixes = (".material", ".particle", ".compositor", ".os")
    text = "\n".join(file.read_text("ascii", "replace") for file in files if file.suffix in suffixes)
    return dict.fromkeys(quoted or bare for quoted, bare in re.findall(NAME_AFTER.format(keyword), text))


def run_particles(root, manager, name):
    if Ogre.ParticleSystemManager.getSingleton().getTemplate(name):
        system = manager.createParticleSystem(name, name)
        manager.getRootSceneNode().createChildSceneNode().attachObject(system)
        system.fastForward(0.2)


def run_compositor(root, manager, name):
    compositors = Ogre.CompositorManager.getSingleton()
    if not compositors.resourceExists(name, "General"):
        return
    texture = Ogre.TextureManager.getSingleton().createManual(
        f"view of {name}", "General", Ogre.TEX_TYPE_2D, 16, 16, 0, Ogre.PF_BYTE_RGB, Ogre.TU_RENDERTARGET
    )
    target, camera = texture.getBuffer().getRenderTarget(), manager.createCamera(name)
    manager.getRootSceneNode().createChildSceneNode().attachObject(camera)
    viewport = target.addViewport(camera)
    if compositors.addCompositor(viewport, name):
        compositors.setCompositorEnabled(viewport, name, True)
        target.update()


def load_material(root, manager, name):
    if Ogre.MaterialManager.getSingleton().resourceExists(name, "General"):
        Ogre.MaterialManager.getSingleton().getByName(name, "General").load()


def judge(root, manager, place, complaints):
    groups, folders = Ogre.ResourceGroupManager.getSingleton(), locations(place)
    for folder in folders:
        groups.addResourceLocation(str(folder), "FileSystem" if folder.is_dir() else "Zip", "General")
    groups.initialiseResourceGroup("General")
    for keyword, kind in {"material": Ogre.MaterialManager, r"\w+_program": Ogre.GpuProgramManager}.items():
        for name in names_of(keyword, folders):
            if not kind.getSingleton().resourceExists(name, Ogre.RGN_AUTODETECT):
                complaints.add("undefined", name)
    uses = {"material": load_material, "particle_system": run_particles, "compositor": run_compositor}
    for keyword, use in uses.items():
        for name in names_of(keyword, folders):
            complaints.attempt(use, root, manager, name)
    groups.loadResourceGroup("General")


def judge_in_a_fork(root, manager, place):
    with tempfile.TemporaryFile("w+") as file:
        complaints = Complaints(file)
        child = os.fork()
        if child == 0:
            signal.alarm(SECONDS_EACH)
            Ogre.LogManager.getSingleton().getDefaultLog().addListener(complaints)
            complaints.attempt(judge, root, manager, place, complaints)
            os._exit(0)
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            complaints.add("errors", f"Crash: exit status {status}")
        file.seek(0)
        found = {"errors": [], "warnings": [], "undefined": []}
        for kind, message in map(json.loads, file):
            found[kind].append(message)
        return found


def main():
    root, manager = start(os.devnull)
    print(json.dumps([judge_in_a_fork(root, manager, Path(place)) for place in sys.argv[1:]]), flush=True)
    os._exit(0)  # the bindings crash when Python tears them down in its own order


main()
