// Written by `wellkept install opencode --hooks`. It hands OpenCode's events to `wellkept hook`.
import { execFile } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = COMMAND;

async function server({ directory }) {
  const briefed = new Set(), begun = new Set(), subagents = new Set(), running = new Set();

  // Whatever goes wrong, OpenCode goes on.
  function hook(hook_event_name, session_id, fields = {}) {
    const reply = new Promise((resolve) => {
      const child = execFile(PROGRAM, ARGUMENTS, { timeout: 10_000 }, (_, output) => resolve(output));
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ hook_event_name, session_id, cwd: directory, ...fields }));
    }).then((output) => JSON.parse(output).hookSpecificOutput ?? {}).catch(() => ({}));
    running.add(reply);
    return reply.finally(() => running.delete(reply));
  }

  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      if (subagents.has(sessionID)) return;
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n");
      const source = begun.has(sessionID) ? "startup" : "resume";
      const replies = briefed.has(sessionID) ? [] : [await hook("SessionStart", sessionID, { source })];
      briefed.add(sessionID);
      replies.push(await hook("UserPromptSubmit", sessionID, { prompt }));
      const text = replies.map((reply) => reply.additionalContext).filter(Boolean).join("\n\n");
      const id = `${parts.at(-1)?.id ?? "prt_"}wellkept`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (tool !== "bash") return;
      const reply = await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason);
    },
    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      if (tool !== "bash") return; // The other calls are read from its database when the turn ends.
      const tool_response = { exit_code: result.metadata?.exit, output: result.output };
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID, tool_response };
      const { additionalContext } = await hook("PostToolUse", sessionID, call);
      if (additionalContext) result.output += `\n\n${additionalContext}`;
    },
    async event({ event: { type, properties } }) {
      if (type === "session.created") (properties.info.parentID ? subagents : begun).add(properties.info.id);
      if (subagents.has(properties?.sessionID)) return;
      if (type === "session.idle") await hook("Stop", properties.sessionID);
      if (type === "session.compacted") await hook("PreCompact", properties.sessionID);
    },
    dispose: () => Promise.all(running),
  };
}

export default { id: "wellkept", server };
