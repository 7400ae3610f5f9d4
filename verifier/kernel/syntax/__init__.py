"""Expressions and propositions: their trees, their parser and their values."""
