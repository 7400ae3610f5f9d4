"""Proofs and counterexamples for statements with parameters."""
