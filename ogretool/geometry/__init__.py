"""Arrays, transforms, normals, polygons, adjacency, rays and the numba set-up. It knows no asset."""
