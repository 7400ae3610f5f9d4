"""Proofs by curvature, from Newton's method in multiprecision."""
