"""Noticing that runtimes and vault have drifted apart: audit, schedule, status."""
