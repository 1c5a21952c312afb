"""Seeing what a runtime really reads, and why a rule is ignored: X-Ray, Doctor, why."""
