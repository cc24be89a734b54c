"""Claude Code has a switch for each thing that must be off."""

from wellkept.integrations.clients.headless.program import ROLE, Program, last_object


def ask(program: Program, prompt: str) -> str:
    done = program.run(
        "--print",
        "--safe-mode",  # No hooks, plugins or rule files. Unlike --bare, it keeps a subscription's sign-in.
        "--tools=",
        "--strict-mcp-config",
        "--disable-slash-commands",
        "--no-session-persistence",
        "--output-format=stream-json",  # The shape of plain `json` depends on the user's settings.
        "--verbose",
        f"--system-prompt={ROLE}",
        prompt=prompt,
        CLAUDE_CODE_DISABLE_ATTACHMENTS="1",  # Or an @path in the prompt would send that file.
    )
    reply = last_object(done.stdout)
    if done.returncode or reply.get("is_error") or "result" not in reply:
        raise program.failure(done, reply.get("result") or reply.get("errors"))
    return str(reply["result"])
