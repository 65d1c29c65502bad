"""HTTP and server-sent events in, a Turn out."""
