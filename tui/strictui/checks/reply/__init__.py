"""One reply by itself: its shape, and whether its calls are the ones that were expected."""
