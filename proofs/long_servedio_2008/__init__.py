"""Long and Servedio, ICML 2008."""
