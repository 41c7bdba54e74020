import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ commands: typeof import("./commands.ts"); start: typeof import("./start.ts") }>(import.meta.url);
const about = { name: "repo-model", job: "sessions", summary: "/repo-model: a model for each repository" };

export default feature(about, ({ pi, dock, addCommand, hasData }) => {
  pi.on("session_start", async ({ reason }, ctx) => {
    if (hasData("repo-model", "config.json")) await (await load("start")).applyAtStart(dock, reason, ctx);
  });
  addCommand("repo-model", {
    description: "Set this repository's model",
    handler: async (args, ctx) => (await load("commands")).setRepoModel(dock, args, ctx),
  });
  addCommand("repo-model-unset", {
    description: "Forget this repository's model",
    handler: async (_args, ctx) => (await load("commands")).unsetRepoModel(dock, ctx),
  });
  addCommand("repo-model-list", {
    description: "List the repositories that have a model",
    handler: async (_args, ctx) => (await load("commands")).listRepoModels(dock, ctx),
  });
});
