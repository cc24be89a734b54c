"""Every read by relevance: read the query, gather, score by kind, merge, fit a budget.

`query` reads and gathers. `statements`, `notes`, `lessons`, `matches` and `recap` are the scorers, and
`everything` chooses among them. `pipeline` runs and merges them, and `budget` fits the result into a prompt.
"""
