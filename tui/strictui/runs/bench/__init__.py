"""Benchmarks: suites, the runner, sweeps, scores, the advice for each tool, and reports."""
