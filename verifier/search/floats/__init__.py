"""Floating-point solutions, from which the exact searches start."""
