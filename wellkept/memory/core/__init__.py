"""What every kind of memory stands on. It knows no kind's insides."""
