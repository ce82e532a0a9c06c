"""One module a subject. The harness finds each by its path, and runs its @case functions."""
