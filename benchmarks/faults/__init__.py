"""A season's faults in a few minutes, on real servers: `python -m benchmarks.faults --help`."""
