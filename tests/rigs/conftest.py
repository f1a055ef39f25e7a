from tests.gltf.conftest import khronos

__all__ = ["khronos"]
