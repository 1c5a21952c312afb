"""Measurements: `make bench`. Speed and memory targets live here, never in a test."""
