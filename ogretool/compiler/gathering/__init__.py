"""What a scene shows, as loose triangles and the shaders and images that finish them."""
