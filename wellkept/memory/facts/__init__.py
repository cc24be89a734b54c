"""Facts about the user and notes about a project: storing them, and noticing when they change."""
