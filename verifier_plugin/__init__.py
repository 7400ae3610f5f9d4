"""The pytest plugin. It loads into every pytest run, so it lives outside the package `verifier`.

That leaves the name free in projects that have a `verifier.py` of their own.
"""
