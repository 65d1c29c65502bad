"""What the grammar does with a schema, and the fix."""
