"""Counts every client's tool calls, at every level, and keeps no prompt and no value.

`copying` keeps what a reply says of calls as it passes, `counter` checks those calls on a thread of its own, and
`book` holds the counts, which `metrics` also adds to vLLM's page.
"""
