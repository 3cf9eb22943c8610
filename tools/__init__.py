"""Tools for developers: generated documents, benchmarks and the experiments of the papers."""
