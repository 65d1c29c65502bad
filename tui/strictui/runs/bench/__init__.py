"""Public formats, the runner, scores, sweeps and reports."""
