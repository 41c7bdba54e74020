import { feature, lazy } from "../../lib/app/feature.ts";

const about = { name: "undo", summary: "/undo, /redo, /diff: a checkpoint for each run that changes files" };

export default feature(about, ({ pi, dock, addRule }) => {
  let prompt = { text: "" };
  pi.on("before_agent_start", (event) => {
    prompt = { text: "prompt" in event ? event.prompt : "(went on without a prompt)" };
  });
  addRule({
    name: "undo",
    // A command that the user spelt out, such as /commit, is no work of the agent's.
    wants: ({ writes, shell, changes, done, typed }) =>
      dock.settings.undo.enabled &&
      !done &&
      (writes.length > 0 || (shell !== undefined && !typed) || changes === "project" || changes === "unknown"),
    async judge(facts) {
      const code = dock.service("undo-rule", () => lazy(() => import("../../lib/work/checkpoints/record.ts")));
      return (await code).recordCall(dock, facts, prompt);
    },
  });
});
