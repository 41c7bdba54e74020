import { feature, lazy } from "../../lib/app/feature.ts";
import type * as Commands from "./commands.ts";

const commands = (): Promise<typeof Commands> => lazy(() => import("./commands.ts"));

const about = { name: "skills", summary: "/skills: the skills that each repository offers" };

export default feature(about, ({ pi, dock, addCommand, hasData }) => {
  pi.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    if (systemPromptOptions.skills.length === 0 || !hasData("repo-skills", "config.json")) return;
    await (await lazy(() => import("./filter.ts"))).filterSkills(dock, systemPromptOptions, ctx);
  });
  addCommand("skills", {
    description: "Choose the skills that the model is told of in this repository",
    bare: true,
    handler: async (_args, ctx) => (await commands()).chooseSkills(dock, ctx),
  });
  addCommand("skills-list", {
    description: "List the skills that are off, by repository",
    bare: true,
    handler: async (_args, ctx) => (await commands()).listDisabledSkills(dock, ctx),
  });
  addCommand("skills-reset", {
    description: "Turn every skill on in this repository",
    bare: true,
    handler: async (_args, ctx) => (await commands()).resetSkills(dock, ctx),
  });
});
