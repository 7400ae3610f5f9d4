"""The cones in which constraints hold, one in each file. `table.py` lists them by name."""
