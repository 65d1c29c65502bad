"""Runs of many requests: their store, the benchmarks and extractions that fill it, and their reports."""
