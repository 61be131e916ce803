"""What the benchmarks share. Nothing here is itself a benchmark."""
