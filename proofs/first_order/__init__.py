"""Worst-case rates of three first-order methods, as semidefinite programs."""
