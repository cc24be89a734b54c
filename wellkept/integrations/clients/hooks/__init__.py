"""Answering clients' hook events.

A hook's time is added to all that the user does, so `command`, `event`, `queueing` and `relay` import nothing
large. What needs the store is in `answers`, which a running server does on the hook's behalf.
"""
