"""Many certified answers at once: grids of parameters, on one core or on a cluster."""
