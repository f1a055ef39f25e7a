"""glTF to a scene, with its meshes, materials and images."""
