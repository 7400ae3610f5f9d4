"""The papers that ship with verifier: one folder a paper, one file a result."""
