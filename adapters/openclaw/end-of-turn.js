    // This lets akm start a reflection, if one is due.
    api.on("agent_end", async (event, context) => {
      if (isForAnother(context)) return;
      const unattended = ["heartbeat", "cron", "memory"].includes(context?.trigger);
      await ask(COMMAND, { session_id: context?.sessionId, cwd: context?.workspaceDir ?? workspace, unattended }, context);
    });
