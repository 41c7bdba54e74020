import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ command: typeof import("./command.ts") }>(import.meta.url);
const about = { name: "commit", job: "ship", summary: "/commit, /commit-all: commit with a written message" };

export default feature(about, ({ dock, addCommand }) => {
  addCommand("commit", {
    description: "Commit what is staged, with a message that a model drafts",
    handler: async (args, ctx) => (await load("command")).commitCommand(dock, ctx, args, "staged"),
  });
  addCommand("commit-all", {
    description: "Stage everything that is not ignored, then /commit",
    handler: async (args, ctx) => (await load("command")).commitCommand(dock, ctx, args, "all"),
  });
});
