"""Rationals, enclosures, balls, rational functions and matrices."""
