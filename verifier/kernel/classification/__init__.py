"""Risk minimization on labelled points, lowered to a program, and the error guarantee."""
