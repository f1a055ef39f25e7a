"""Poses meshes in OGRE 14.6, by bones and by vertex animation: `ogre-live python poses.py OUT.npz MESH...`

Each clip is played at five times from its start to its end. The array `N/CLIP/MOMENT/SUBMESH` of OUT.npz has the
positions of the Nth mesh, and the printed JSON has each mesh's clips with their lengths.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import Ogre
from live import positions, start

MOMENTS = (0, 0.23, 0.49, 0.77, 1)


def submesh_positions(entity, number):
    mesh = entity.getMesh()
    submesh = mesh.getSubMesh(number)
    if submesh.useSharedVertices:
        owner, data, kind = entity, mesh.sharedVertexData, mesh.getSharedVertexDataAnimationType()
    else:
        owner, data, kind = entity.getSubEntity(number), submesh.vertexData, submesh.getVertexAnimationType()
    if entity.hasSkeleton():
        return positions(owner._getSkelAnimVertexData())
    return positions(data if kind == Ogre.VAT_NONE else owner._getSoftwareVertexAnimVertexData())


def play(root, manager, path, label, arrays):
    groups = Ogre.ResourceGroupManager.getSingleton()
    groups.createResourceGroup(label, False)
    groups.addResourceLocation(str(path.parent), "FileSystem", label)
    entity = manager.createEntity(label, path.name, label)
    manager.getRootSceneNode().createChildSceneNode().attachObject(entity)
    entity.addSoftwareAnimationRequest(False)
    states = entity.getAllAnimationStates()
    lengths = {}
    for name in states.getAnimationStates().keys() if states else ():
        state = entity.getAnimationState(name)
        state.setEnabled(True)
        state.setLoop(False)
        lengths[name] = state.getLength()
        for moment, share in enumerate(MOMENTS):
            state.setTimePosition(share * state.getLength())
            root._fireFrameRenderingQueued()  # bones are posed once a frame
            entity._updateAnimation()
            for number in range(entity.getNumSubEntities()):
                arrays[f"{label}/{name}/{moment}/{number}"] = submesh_positions(entity, number)
        state.setEnabled(False)
    return lengths


def main(output, *meshes):
    arrays, found = {}, []
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        root, manager = start(log.name)
        log.read()
        for number, path in enumerate(meshes):
            try:
                found.append({"clips": play(root, manager, Path(path), str(number), arrays), "exception": None})
            except RuntimeError as error:
                found.append({"clips": {}, "exception": str(error)})
            # No script is parsed, so every material is missing.
            lines = [line for line in log.read().splitlines() if "material" not in line.lower()]
            found[-1]["complaints"] = [line for line in lines if line.startswith(("Error", "Warning"))]
    np.savez(output, **arrays)
    print(json.dumps(found), flush=True)
    os._exit(0)  # the bindings crash when Python tears them down in its own order


main(*sys.argv[1:])
