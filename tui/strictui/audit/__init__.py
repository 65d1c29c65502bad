"""What a grammar does with a tool's schema, and how to fix the schema where the two disagree."""
