"""Convex programs, and the rules that certify their minimizers."""
