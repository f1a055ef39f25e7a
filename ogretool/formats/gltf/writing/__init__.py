"""A scene, with its meshes, materials and images, to glTF."""
