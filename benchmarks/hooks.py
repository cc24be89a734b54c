"""What a working day costs: hooks against a bare Python start, recall against search, and peak memory.

    uv run python benchmarks/hooks.py [--sentences FILE] [--against PROGRAM]

The store has 2,000 memories: facts, project notes, answers and messages in equal parts. PROGRAM is the
`wellkept` of another release, whose hooks are then timed with no server, on the facts and answers alone.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from corpus import sentences
from servers import Wellkept

from wellkept import Memory

EACH_KIND, QUERIES, HOOK_RUNS, SLOW_RUNS = 500, 150, 15, 5
WELLKEPT = Path(sys.executable).with_name("wellkept")


def fill(folder, project, texts):
    """Through files, since an import does not set each note against its neighbours."""
    facts, notes, answers, said = (texts[n * EACH_KIND : (n + 1) * EACH_KIND] for n in range(4))
    files = {
        "facts.json": json.dumps([{"content": text} for text in facts]),
        "AGENTS.md": "\n\n".join(notes),
        "answers.json": json.dumps([{"question": text, "answer": "See the manual."} for text in answers]),
        "said.jsonl": transcript("said", project, said),
    }
    with Memory(folder) as memory:
        for name, text in files.items():
            Path(project, name).write_text(text, "utf-8")
            memory.import_file(Path(project, name))
        memory.in_project(project).project.record("Use bunx here.", avoid=["npx"])
        memory.finish_indexing()
        memory.finish_reading()


def transcript(session_id, project, texts, at="2026-01-05T09:00:00Z"):
    """As Claude Code writes one. The user has every tenth turn."""
    lines = []
    for number, text in enumerate(texts):
        role = "assistant" if number % 10 else "user"
        where = {"sessionId": session_id, "cwd": project, "timestamp": at, "uuid": f"{session_id}-{number}"}
        lines.append(json.dumps(where | {"type": role, "message": {"role": role, "content": text}}) + "\n")
    return "".join(lines)


def milliseconds(function, *arguments, **keywords):
    began = time.perf_counter()
    function(*arguments, **keywords)
    return 1000 * (time.perf_counter() - began)


def time_hooks(folder, project, names, prompts, program=WELLKEPT):
    """Each hook's median, as a multiple of the bare starts that are run between the hooks."""
    call = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    fields = {
        "PostToolUse": call | {"tool_response": {"stdout": "41 passed"}},
        "Stop": {"transcript_path": str(Path(project, "said.jsonl"))},
        "UserPromptSubmit": {},
        "SessionStart": {"source": "startup"},
        "PreToolUse": {"tool_name": "Bash", "tool_input": {"command": "npx tsc && make test"}},
        "PostToolUseFailure": call | {"error": "Exit code 2\nmake: *** No rule to make target 'test'."},
    }
    run = {"env": os.environ | {"WELLKEPT_DIR": folder}, "check": True, "stdout": subprocess.DEVNULL}
    for name in names:
        bare, times = [], []
        for prompt in prompts:
            event = {"hook_event_name": name, "session_id": "s", "cwd": project, "prompt": prompt}
            content = json.dumps(event | fields[name]).encode()
            bare.append(milliseconds(subprocess.run, [sys.executable, "-c", "pass"], **run))
            times.append(milliseconds(subprocess.run, [program, "hook"], input=content, **run))
        usual = f"{median(times):5.0f} ms, {median(times) / median(bare):.1f} times"
        print(f"  {name:<20}{usual}; the slowest took {max(times):.0f} ms", flush=True)


def compare_releases(other, project, prompts):
    for program in (WELLKEPT, other):
        with tempfile.TemporaryDirectory() as folder:
            run = {"env": os.environ | {"WELLKEPT_DIR": folder}, "check": True, "capture_output": True}
            for name in ("facts.json", "answers.json"):
                subprocess.run([program, "import", Path(project, name)], **run)
            subprocess.run([program, "reindex"], **run)
            print(f"With no server, {program}")
            time_hooks(folder, project, ["UserPromptSubmit", "PostToolUseFailure"], prompts, program)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences")
    parser.add_argument("--against")
    options = parser.parse_args()
    texts = sentences(options.sentences)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as project:
        fill(folder, project, texts)
        if options.against:
            compare_releases(options.against, project, texts[-HOOK_RUNS:])
        print("With no server")
        time_hooks(folder, project, ["SessionStart", "PreToolUse", "PostToolUse", "Stop"], texts[-HOOK_RUNS:])
        time_hooks(folder, project, ["UserPromptSubmit", "PostToolUseFailure"], texts[-SLOW_RUNS:])
        with Wellkept(None, folder) as server:
            server.finish_indexing()
            search, recall = [], []
            for one, other in zip(texts[-QUERIES:], texts[-2 * QUERIES : -QUERIES], strict=True):
                search.append(milliseconds(server.search, "default", one, 10))
                recall.append(milliseconds(server.call, "recall_memory", query=other, project=project))
            print(f"Search {median(search):.1f} ms, recall {median(recall):.1f} ms\nWith a server")
            prompts = texts[-2 * QUERIES - HOOK_RUNS : -2 * QUERIES]
            time_hooks(folder, project, ["UserPromptSubmit", "PostToolUseFailure"], prompts)
            server.call("record_personal_memory", messages=[{"role": "user", "content": "I live in Ghent."}])
            server.write("default", "I moved to Porto.")
            server.call("remember_memory", query="How do I list open ports?", response="ss -tln")
            server.call("resolve_memory", query="What shows me the ports that are open?")
            print(f"Peak memory, with every model loaded: {server.peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
