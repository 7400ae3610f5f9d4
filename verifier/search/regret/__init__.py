"""Regret bounds: proving one, and finding the best one."""
