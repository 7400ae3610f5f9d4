"""Convex programs as users write them, and their lowering to blocks and cones."""
