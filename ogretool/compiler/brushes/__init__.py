"""What stops a player: convex brushes, made from triangles."""
