"""A fact that changes."""

from wellkept import Memory

with Memory(workspace="example") as memory:
    memory.personal.record(["I live in Ghent."], at="2025-01-10")
    memory.personal.record(messages=[{"role": "user", "content": "I moved to Porto!"}], at="2025-08-20")

    for as_of in (None, "2025-03-01"):
        [fact] = memory.personal.retrieve("Where do I live?", as_of=as_of).memories
        print(f"{as_of or 'Now'}: {fact.content}")
