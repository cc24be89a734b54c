"""What was said: messages, and the facts that are drawn from them."""
