"""What a material shows at some points of a surface, as OGRE would draw it."""
