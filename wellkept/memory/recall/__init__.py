"""Every read by relevance. `search.py` has the steps, and each of them has a module here."""
