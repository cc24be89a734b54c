"""Cures: what got a failed call to work, how often, and for which cause."""
