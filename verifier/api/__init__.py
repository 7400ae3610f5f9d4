"""The public operations. Each one searches, and then hands its proposal to the kernel."""
