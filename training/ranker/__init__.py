"""The ranker: its examples, its training and its figures."""
