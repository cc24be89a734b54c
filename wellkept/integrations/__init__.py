"""Where Wellkept meets other programs: their files, their APIs and their agents."""
