"""Pins: the playground's turns, kept as small runs, and their replay on another server."""
