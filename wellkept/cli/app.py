"""The commands, and what they share in starting and ending."""

import gc
import io
import os
import sys

from cyclopts import App

from wellkept import __version__
from wellkept.models.errors import WellkeptError

# Each is imported only when it runs, so that no command pays for another's imports.
COMMANDS = {
    "serve": ("serve:serve", "Run the MCP server."),
    "install": ("install:install", "Add the server to a client, or to those on this machine."),
    "uninstall": ("uninstall:uninstall", "Take Wellkept out of every client."),
    "ui": ("serve:ui", "Open the dashboard."),
    "demo": ("demo:demo", "See what Wellkept does, in a scratch store."),
    "recall": ("project:recall", "Recall what matters for a task, or print a briefing."),
    "learn": ("learn:learn", "Have your own client write notes from past conversations."),
    "activity": ("activity:activity", "Show what agents were told, and which notes they opened."),
    "check": ("checking:check", "List the notes and rules that name something which is gone."),
    "share": ("checking:share", "Write a note into the repository, for the team."),
    "project": ("project:notes", "Record and recall notes about a repository."),
    "projects": ("project:projects", "List, rename, merge and forget projects."),
    "about": ("subjects:about", "Show what is known of a subject."),
    "context": ("clients:context", "Print what an agent should know before a prompt."),
    "hook": ("clients:hook", "Answer a client's hook event."),
    "remember": ("answers:remember", "Store an answer."),
    "resolve": ("answers:resolve", "Decide whether a stored answer fits a question."),
    "consolidate": ("answers:consolidate", "Merge answers that are true duplicates."),
    "personal": ("personal:app", "Record and recall facts about a person."),
    "messages": ("messages:app", "Add to and read the short-term log."),
    "tasks": ("learning:tasks", "Learn lessons from runs, and recall them."),
    "tools": ("learning:tools", "Log tool calls, and read their guidelines."),
    "outcome": ("manage:outcome", "Say whether memories helped."),
    "search": ("manage:search", "Search memories of every kind."),
    "list": ("manage:list_memories", "List memories, the most recently changed first."),
    "update": ("manage:update", "Correct, archive or restore a memory, or settle a conflict."),
    "forget": ("manage:forget", "Erase memories for good, by id, subject, tag, kind or project."),
    "stats": ("manage:stats", "Show where the store is and what it holds."),
    "cleanup": ("manage:cleanup", "Count or erase the expired memories."),
    "export": ("transfer:export", "Write memories out as JSON Lines or Markdown."),
    "import": ("importing:import_", "Bring in transcripts, commits, rule files, notes or an export."),
    "backup": ("transfer:backup", "Copy the store, safely while servers write."),
    "doctor": ("doctor:doctor", "Check the store, the models and the clients, and rebuild what can be."),
    "token": ("tokens:app", "Manage the bearer tokens of the HTTP server."),
    "eval": ("measure:evaluate", "Mark decisions against data sets."),
    "benchmark": ("measure:benchmark", "Time decisions in a scratch store."),
    "reindex": ("models:reindex", "Embed the store, with another embedder if one is named."),
    "models": ("models:app", "Fetch the local models."),
}

app = App(name="wellkept", help="Long-term memory for AI agents.", version=__version__)
for _name, (_target, _summary) in COMMANDS.items():
    app.command(f"wellkept.cli.{_target}", name=_name, help=_summary)


def run(arguments: list[str]) -> None:
    gc.freeze()  # What is imported stays for good, so no collection need go through it, nor the last at exit.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A console may not have every character.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments)
    except WellkeptError as error:
        sys.exit(f"wellkept: {error}")
    except BrokenPipeError:  # As in `wellkept list | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
