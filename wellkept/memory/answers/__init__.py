"""Answer memory: questions, their responses, and the decision to reuse one."""
