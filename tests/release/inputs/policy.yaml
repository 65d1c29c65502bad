version: 1
default: typed
tools:
  lookup_order: strict
  "browser_*": envelope
