"""Lightmaps, vertex light and the light grid."""
