"""The trusted checker. It imports the standard library and python-flint, and searches for nothing."""
