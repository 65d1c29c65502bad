"""Choosing, editing and launching profiles."""
