"""Tool memory: each tool's recent calls, and the guideline drawn from them."""
