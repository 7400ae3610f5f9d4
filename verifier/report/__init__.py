"""The LaTeX report and the figures."""
