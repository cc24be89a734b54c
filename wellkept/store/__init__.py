"""Where memories are kept. All SQL is in this package."""
