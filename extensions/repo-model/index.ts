import { feature, lazy } from "../../lib/app/feature.ts";
import type * as Commands from "./commands.ts";

const commands = (): Promise<typeof Commands> => lazy(() => import("./commands.ts"));

const about = { name: "repo-model", summary: "/repo-model: a model for each repository" };

export default feature(about, ({ pi, dock, addCommand, hasData }) => {
  pi.on("session_start", async ({ reason }, ctx) => {
    if (hasData("repo-model", "config.json"))
      await (await lazy(() => import("./start.ts"))).applyAtStart(dock, reason, ctx);
  });
  addCommand("repo-model", {
    description: "Set this repository's model: /repo-model [provider/model[:thinking]]",
    handler: async (args, ctx) => (await commands()).setRepoModel(dock, args, ctx),
  });
  addCommand("repo-model-unset", {
    description: "Forget this repository's model",
    bare: true,
    handler: async (_args, ctx) => (await commands()).unsetRepoModel(dock, ctx),
  });
  addCommand("repo-model-list", {
    description: "List the repositories that have a model",
    bare: true,
    handler: async (_args, ctx) => (await commands()).listRepoModels(dock, ctx),
  });
});
