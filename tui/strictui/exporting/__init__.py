"""Exporting a server, for both front ends."""
