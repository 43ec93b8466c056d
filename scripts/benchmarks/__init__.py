"""The parts of scripts/benchmark.py. Each has a `measure` that gives its rows."""
