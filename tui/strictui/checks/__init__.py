"""Pure functions: tools and turns in, findings and changes out."""
