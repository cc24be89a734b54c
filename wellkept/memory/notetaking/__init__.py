"""`learn`: asking a capable model for the notes of a past conversation, and keeping them."""
