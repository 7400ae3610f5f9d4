"""Standard results on surrogate losses, as examples to copy."""
