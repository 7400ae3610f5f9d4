"""Certificates as Coq theorems. Only the statements are trusted: Coq checks each proof."""
