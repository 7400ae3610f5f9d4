"""Exact solutions of sparse linear and quadratic programs, from a float solver's basis."""
