"""Any program: a float solver finds the active set, which is then solved to many digits."""
