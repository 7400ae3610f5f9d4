"""Cutting parameter space into cells, and showing that one is empty."""
