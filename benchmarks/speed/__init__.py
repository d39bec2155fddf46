"""What `make bench` times. Each module here has one function, `compare() -> Iterator[timing.Row]`."""
