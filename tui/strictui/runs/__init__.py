"""Runs of many requests: their store, and the benchmarks, trials, load runs and pins that fill it."""
