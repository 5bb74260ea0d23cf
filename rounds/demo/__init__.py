"""Generated history, for the demo and the benchmarks. None of it is anyone's real play."""
