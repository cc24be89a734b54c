"""The kinds of memory, and the facade over them."""
