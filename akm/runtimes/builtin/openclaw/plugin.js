// Written by akm. It gives each session the brief, and each prompt what the vault recalls for it.
import { execFile } from "node:child_process";

const { id, agent, start, prompt } = SETTINGS;
const briefs = new Map();

// Never fails: with akm or the vault gone, the session goes on without.
function ask([program, ...args], event) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout: 12000 }, (error, stdout) => {
      try {
        resolve(JSON.parse(stdout).context);
      } catch {
        resolve(undefined);
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  });
}

export default {
  id,
  name: "akm",
  register(api) {
    api.on("before_prompt_build", async (event, context) => {
      if (context.agentId && context.agentId !== agent) return;
      const session = { session_id: context.sessionId ?? context.sessionKey, cwd: context.workspaceDir };
      // The system prompt is built anew for each turn, so the brief is kept and given each time.
      if (!briefs.get(session.session_id)) {
        if (briefs.size > 200) briefs.clear();
        briefs.set(session.session_id, await ask(start, { ...session, resumed: event.messages?.length > 0 }));
      }
      const recalled = await ask(prompt, { ...session, prompt: event.currentUserMessage ?? event.prompt });
      return { appendSystemContext: briefs.get(session.session_id), prependContext: recalled };
    });
  },
};
