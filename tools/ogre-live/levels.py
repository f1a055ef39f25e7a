"""ogre-live python levels.py MESH...

Prints, for each mesh, the triangles that OGRE draws from nearby and from just past each level of detail's distance.
The meshes must have different names. Skeletons are looked for beside them.
"""

import json
import math
import os
import sys
import tempfile
from pathlib import Path

import Ogre
from live import add_resources, start


def drawn(root, manager, target, eye, path):
    entity = manager.createEntity(path.name)
    entity.setMaterialName("BaseWhite")
    manager.getRootSceneNode().attachObject(entity)
    mesh, counts = entity.getMesh(), []
    for level in range(mesh.getNumLodLevels()):
        past = 1.1 * mesh.getLodLevel(level).userValue if level else 0
        eye.setPosition(0, 0, math.hypot(past, mesh.getBoundingSphereRadius()))  # OGRE subtracts squares
        root.renderOneFrame()
        counts.append(target.getStatistics().triangleCount)
    manager.destroyEntity(entity)
    return counts


def main(paths):
    with tempfile.NamedTemporaryFile() as log:
        root, manager = start(log.name)
        add_resources({path.parent for path in paths})
        camera = manager.createCamera("eye")
        camera.setNearClipDistance(0.01)
        camera.setFarClipDistance(0)
        camera.setFOVy(Ogre.Radian(3.0))
        eye = manager.getRootSceneNode().createChildSceneNode()
        eye.attachObject(camera)
        texture = Ogre.TextureManager.getSingleton().createManual(
            "view", "General", Ogre.TEX_TYPE_2D, 32, 32, 0, Ogre.PF_BYTE_RGB, Ogre.TU_RENDERTARGET
        )
        target = texture.getBuffer().getRenderTarget()
        target.addViewport(camera).setMaterialScheme(Ogre.MSN_SHADERGEN)
        print(json.dumps([drawn(root, manager, target, eye, path) for path in paths]), flush=True)
    os._exit(0)  # the bindings crash when Python tears them down in its own order


if __name__ == "__main__":
    main([Path(each).resolve() for each in sys.argv[1:]])
