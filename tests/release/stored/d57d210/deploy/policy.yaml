# A level is envelope, typed or strict. An exact name wins over a pattern, and among patterns the first.
version: 1
default: typed
tools:
  lookup_order: strict
  browser_*: envelope
