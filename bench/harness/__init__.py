"""The method of the benchmark: contenders, timing and reports. bench/run drives it."""
