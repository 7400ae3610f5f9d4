"""A cvxpy problem as formulas. Its expression tree is read, so that nothing is rounded."""
