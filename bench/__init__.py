"""The benchmarks. Run each with its make target."""
