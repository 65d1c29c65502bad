"""What a profile needs, from its model's own files, and whether it fits. docs/profiles.md gives the method."""
