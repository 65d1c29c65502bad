"""Runs of many requests: their store, the benchmarks, trials and pins that fill it, and their reports."""
