"""What Wellkept does with text, apart from the models."""
