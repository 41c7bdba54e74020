import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{
  "../../lib/work/checkpoints/record": typeof import("../../lib/work/checkpoints/record.ts");
  commands: typeof import("./commands.ts");
  "diff-command": typeof import("./diff-command.ts");
  navigation: typeof import("./navigation.ts");
}>(import.meta.url);
const about = { name: "undo", posixOnly: true, job: "safety", summary: "/undo, /redo, /diff: a run's changes" };

export default feature(about, ({ pi, dock, addCommand, addRule }) => {
  let prompt = { text: "" };
  pi.on("before_agent_start", (event) => {
    prompt = { text: "prompt" in event ? event.prompt : "(went on without a prompt)" };
  });
  addRule({
    name: "undo",
    // A command that the user spelt out, such as /commit, is no work of the agent's.
    wants: ({ writes, shell, changes, done, typed, restores }) =>
      dock.settings.undo.enabled &&
      !done &&
      !restores &&
      (writes.length > 0 || (shell !== undefined && !typed) || changes === "project" || changes === "unknown"),
    judge: async (facts) => (await load("../../lib/work/checkpoints/record")).recordCall(dock, facts, prompt),
  });
  addCommand("undo", {
    description: "Take back the files that the agent's last runs changed",
    handler: async (args) => (await load("commands")).takeBackCommand(dock, "undo", args),
  });
  addCommand("redo", {
    description: "Take back the last undos",
    handler: async (args) => (await load("commands")).takeBackCommand(dock, "redo", args),
  });
  addCommand("diff", {
    description: "Show what the agent's last runs changed",
    handler: async (args) => (await load("diff-command")).diffCommand(dock, args),
  });
  pi.on("session_tree", async (event) => (await load("navigation")).afterTree(dock, event));
  pi.on("session_before_fork", async (event) => (await load("navigation")).beforeFork(dock, event));
  pi.on("session_start", async ({ reason }) => {
    if (reason === "fork") (await load("navigation")).tellOfMissingRuns(dock);
  });
});
