"""Builds a scene in code and saves it. A second run loads it in a fresh engine and takes its picture.

python example.py save
python example.py show
"""

import sys
from pathlib import Path

import Ogre
import Ogre.Bites
import Ogre.RTShader

import ogretool

MEDIA = Path(__file__).resolve().parent.parent / "courtyard"


def save(manager):
    groups = Ogre.ResourceGroupManager.getSingleton()
    groups.addResourceLocation(str(MEDIA), "FileSystem")
    groups.initialiseResourceGroup("General")
    top = manager.getRootSceneNode()
    manager.setAmbientLight((0.6, 0.6, 0.6))

    ground = manager.createManualObject("ground")
    ground.begin("Courtyard/Paving", Ogre.RenderOperation.OT_TRIANGLE_STRIP)
    for x, z in ((-300, -300), (-300, 300), (300, -300), (300, 300)):
        ground.position(x, 0, z)
        ground.normal(0, 1, 0)
        ground.textureCoord(x / 100, z / 100)
    ground.end()
    top.createChildSceneNode("ground").attachObject(ground)

    for number in range(3):
        node = top.createChildSceneNode(f"crate{number}", (100 * number - 100, 0, 0))
        node.attachObject(manager.createEntity(f"crate{number}", "courtyard_crate.mesh"))
        ogretool.live.user_data(node)["coins"] = 10 * number

    eye = top.createChildSceneNode("eye", (0, 130, 450))
    eye.attachObject(manager.createCamera("eye"))
    eye.attachObject(manager.createLight("lamp"))
    eye.lookAt((0, 0, 0), Ogre.Node.TS_WORLD)

    ogretool.live.save(top, "yard.bscene", sky=ogretool.SkyDome("Courtyard/Sky"))


def show(manager):
    loaded = ogretool.live.load("yard.bscene", manager.getRootSceneNode(), resources=[MEDIA])
    print(loaded.user_data["crate2"])
    picture = Ogre.TextureManager.getSingleton().createManual(
        "picture", "General", Ogre.TEX_TYPE_2D, 800, 600, 0, Ogre.PF_BYTE_RGB, Ogre.TU_RENDERTARGET
    )
    target = picture.getBuffer().getRenderTarget()
    target.addViewport(manager.getCamera("eye")).setMaterialScheme(Ogre.MSN_SHADERGEN)
    target.update()
    target.writeContentsToFile("yard.png")


# An engine with a hidden window, and the shader generator that OpenGL 3 needs.
root = Ogre.Root("", "", "ogre.log")
for plugin in ("RenderSystem_GL3Plus", "Codec_STBI", "Plugin_ParticleFX"):
    root.loadPlugin(str(Path(Ogre.__file__).parent / "OGRE" / plugin))
root.setRenderSystem(root.getAvailableRenderers()[0])
root.initialise(False)
root.createRenderWindow("example", 1, 1, False, Ogre.NameValueMap({"hidden": "true"}))
for name in ("Main", "RTShaderLib"):
    folder = next(Path(sys.prefix, "share").glob(f"OGRE-*/Media/{name}"))
    Ogre.ResourceGroupManager.getSingleton().addResourceLocation(str(folder), "FileSystem", Ogre.RGN_INTERNAL)
Ogre.RTShader.ShaderGenerator.initialize()
resolver = Ogre.Bites.SGTechniqueResolverListener(Ogre.RTShader.ShaderGenerator.getSingleton())
Ogre.MaterialManager.getSingleton().addListener(resolver)
scene_manager = root.createSceneManager()
Ogre.RTShader.ShaderGenerator.getSingleton().addSceneManager(scene_manager)

{"save": save, "show": show}[sys.argv[1]](scene_manager)

# The bindings crash unless these end in this order.
Ogre.MaterialManager.getSingleton().removeListener(resolver)
Ogre.RTShader.ShaderGenerator.destroy()
del root
