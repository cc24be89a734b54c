"""The data and the commands that make and measure the trained readers. See README.md."""
