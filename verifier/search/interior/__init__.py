"""Bounds for conic programs from the central path, followed in floats and then in long floats."""
