"""Exact proofs for piecewise linear and quadratic programs, and rays."""
