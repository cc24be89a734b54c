"""Keeping notes in step with the checkout that the caller works in."""
