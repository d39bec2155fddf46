"""Benchmarks and measurements. Each module runs with `python -m`."""
