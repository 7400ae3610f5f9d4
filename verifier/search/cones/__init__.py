"""What the search knows of each curved cone, in floats. `table.py` finds it for a kernel's cone."""
