"""Stored runs: starting, watching, reading and reviewing them."""
