"""Numbers, formulas and statements, as text and as LaTeX."""
