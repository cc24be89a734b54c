"""Limits on input. Each is well above real use and keeps one call from exhausting a server."""

TEXT = 4_000_000  # characters in one text
QUERY = 100_000  # characters in a question or a search
NAME = 200  # characters in an id, tag, workspace, thread or tool name
METADATA = 1_000_000  # bytes of JSON
TAGS = 100
FILES = 100  # that one note is tied to
BATCH = 10_000  # items in one call
CALL = 16_000_000  # characters in all the arguments of one call
NESTING = 32
NUMBER_BITS = 13_000  # About 3,900 digits. Python writes no integer of over 4,300.
TOP_K = 100
