"""Convex functions of one variable."""
