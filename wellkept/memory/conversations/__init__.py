"""What was said: messages kept as evidence, and the short-term log."""
