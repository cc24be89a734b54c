"""Importing a file, whichever program wrote it, and writing memories in other programs' forms."""
