"""Certificates as JSON, one module a version."""
