"""OGRE's scripts of every kind. All are checked against the grammar, and materials are modelled."""

SCRIPT_SUFFIXES = (".program", ".material", ".particle", ".compositor", ".os", ".fontdef", ".overlay")
"""In the order that OGRE reads them."""
