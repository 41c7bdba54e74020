import { feature, lazy } from "../../lib/app/feature.ts";
import type * as Commands from "./commands.ts";

const commands = (): Promise<typeof Commands> => lazy(() => import("./commands.ts"));

export default feature({ name: "skills", summary: "/skills: the skills that each repository offers" }, (pi, dock) => {
  pi.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    if (systemPromptOptions.skills.length === 0 || !dock.hasStore("repo-skills")) return;
    await (await lazy(() => import("./filter.ts"))).filterSkills(dock, systemPromptOptions, ctx);
  });
  dock.addBareCommand(pi, "skills", {
    description: "Choose the skills that the model is told of in this repository",
    handler: async (ctx) => (await commands()).choose(dock, ctx),
  });
  dock.addBareCommand(pi, "skills-list", {
    description: "List the skills that are off, by repository",
    handler: async (ctx) => (await commands()).list(dock, ctx),
  });
  dock.addBareCommand(pi, "skills-reset", {
    description: "Turn every skill on in this repository",
    handler: async (ctx) => (await commands()).reset(dock, ctx),
  });
});
