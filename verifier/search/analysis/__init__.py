"""Claims with exp and log, by differentiating them, and closed forms from derivatives."""
