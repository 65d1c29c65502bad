"""Whether the conversation supports a value. It needs no model and no probe."""
