"""Files, JSON, schemas and text. Nothing here knows about models or servers."""
