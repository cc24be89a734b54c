"""Task memory: lessons from runs, and when to use them."""
