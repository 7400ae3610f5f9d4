"""The search for proofs over a range of parameters, and derivations with sympy."""
