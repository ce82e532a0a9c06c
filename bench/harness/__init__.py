"""Runs the benchmarks in bench/subjects, and prints their tables."""
