"""Erasing memories, with every copy that another kind holds of them."""
