"""Extraction with evidence, and its review states."""
