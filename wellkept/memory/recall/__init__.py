"""Every read by relevance: read the query, gather, score by kind, merge, fit a budget."""
