"""The search for both ends of the error guarantee EG(phi, nu, B)."""
