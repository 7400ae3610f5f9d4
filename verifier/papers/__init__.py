"""Claims as data, the files that hold them, and the runner that earns their verdicts."""
