"""What every kind of memory stands on. It calls no kind's logic."""
