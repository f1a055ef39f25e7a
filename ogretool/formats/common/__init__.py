"""What formats share: bounded readers of bytes, text, numbers, JSON, XML and OGRE's chunks."""
