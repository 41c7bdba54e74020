import { feature, lazy } from "../../lib/app/feature.ts";
import type * as Commands from "./commands.ts";

const commands = (): Promise<typeof Commands> => lazy(() => import("./commands.ts"));

export default feature({ name: "repo-model", summary: "/repo-model: a model for each repository" }, (pi, dock) => {
  pi.on("session_start", async ({ reason }, ctx) => {
    if (dock.hasStore("repo-model")) await (await lazy(() => import("./start.ts"))).applyAtStart(dock, reason, ctx);
  });
  pi.registerCommand("repo-model", {
    description: "Set this repository's model: /repo-model [provider/model[:thinking]]",
    handler: async (args, ctx) => (await commands()).set(dock, args, ctx),
  });
  dock.addBareCommand(pi, "repo-model-unset", {
    description: "Forget this repository's model",
    handler: async (ctx) => (await commands()).unset(dock, ctx),
  });
  dock.addBareCommand(pi, "repo-model-list", {
    description: "List the repositories that have a model",
    handler: async (ctx) => (await commands()).list(dock, ctx),
  });
});
