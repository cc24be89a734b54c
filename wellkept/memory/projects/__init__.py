"""Projects: telling which one a folder is, keeping their names, and watching the files that notes name."""
