"""The untrusted search for proofs. Whatever it finds goes through the kernel."""
