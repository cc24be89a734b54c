"""A lesson from a debugging chat."""

from wellkept import Memory

chat = [
    {"role": "user", "content": "My Flask app returns 404 for every static file."},
    {"role": "assistant", "content": "Set `static_url_path` to match the nginx prefix."},
    {"role": "user", "content": "That fixed it."},
]
with Memory(workspace="example") as memory:
    memory.tasks.record(chat, score=0.95)

    advice = memory.tasks.retrieve("Stylesheets are not found on our Flask site")
    print(advice.prompt_context)
    memory.report_outcome([lesson.id for lesson in advice.memories], helpful=True)
