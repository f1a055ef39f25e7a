"""Loads many meshes and skeletons in one start of OGRE 14.6. Prints, as JSON, the errors and warnings of each."""

from forking import judge_each  # before Ogre

# isort: split
import Ogre


def load(root, manager, file, complaints):
    """No script is parsed, so expect a warning for each material."""
    groups = Ogre.ResourceGroupManager.getSingleton()
    groups.addResourceLocation(str(file.parent), "FileSystem", "General")
    kind = Ogre.SkeletonManager if file.suffix.lower() == ".skeleton" else Ogre.MeshManager
    kind.getSingleton().load(file.name, "General")


judge_each(load)
