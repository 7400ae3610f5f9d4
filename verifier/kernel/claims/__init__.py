"""Statements with parameters, and the rules that prove or refute them."""
