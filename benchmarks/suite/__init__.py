"""One benchmark a module, found by its file name. Each has `run(bench) -> Iterator[Figure]`."""
