"""The one XML front end. It reads what OGRE's parser reads, with exact lines, and keeps every byte of a name."""
