"""The trusted checker. It needs the standard library and python-flint, and searches nothing."""
