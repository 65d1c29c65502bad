"""Profiles: what one holds, its files, and the models that it may name."""
