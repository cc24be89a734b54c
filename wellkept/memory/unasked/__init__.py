"""What reaches an agent that has not asked: the briefing, pointers, and the record of both.

The agent judges what matters, so it is offered titles to open. Only the current project's memories and the
user's own facts are ever shown.
"""
