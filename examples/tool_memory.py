"""A guideline from a tool's calls."""

from wellkept import Memory

calls = [
    {
        "input": {"query": "tides", "limit": 500},
        "output": "Error: limit must be at most 50",
        "time_cost": 0.1,
    },
    {"input": {"query": "tides", "limit": 50}, "output": "50 pages", "time_cost": 1.4},
]
with Memory(workspace="example") as memory:
    memory.tools.record([{"tool_name": "web_search", **call} for call in calls])
    print(memory.tools.guidelines(["web_search"])[0].text)
