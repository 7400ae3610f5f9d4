"""The objects that users hold. Each answer is read from a theorem of the kernel."""
