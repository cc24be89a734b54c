"""Records, argument types, settings and errors. Imports nothing else of ours."""
