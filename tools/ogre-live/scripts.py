"""Judges many sets of scripts in one start of OGRE 14.6. Prints, as JSON, the errors and warnings of each."""

import re

from forking import judge_each  # before Ogre

# isort: split
import Ogre
import Ogre.Overlay

NAME_AFTER = r'(?m)^[ \t]*{}[ \t]+(?:"([^"\n]+)"|([^\s{{:]+))'


def locations(place):
    if place.is_dir():
        return [place]
    named = re.findall(r"(?m)^(?:FileSystem|Zip)=(.+)", place.read_text())
    return [path for name in named if (path := place.parent / name).exists()]


def names_of(keyword, folders):
    """The bindings cannot list what was defined, so the names come from the scripts' text."""
    files = (file for folder in folders if folder.is_dir() for file in sorted(folder.iterdir()))
    suffixes = (".material", ".program", ".particle", ".compositor", ".os")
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


judge_each(judge)
