"""What scripts/demo, scripts/test and the benchmarks run. None of it is installed with Recall."""
