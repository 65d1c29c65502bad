"""Runs of many requests: their store, and the benchmarks, trials and pins that fill it."""
