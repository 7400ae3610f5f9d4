"""Problem files, read exactly."""
