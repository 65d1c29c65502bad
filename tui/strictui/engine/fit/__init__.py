"""What a profile needs, from its model's own files, and whether it fits.

docs/reference/profiles.md gives the method.
"""
