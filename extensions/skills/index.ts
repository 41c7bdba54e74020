import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ commands: typeof import("./commands.ts"); filter: typeof import("./filter.ts") }>(
  import.meta.url,
);
const about = { name: "skills", job: "sessions", summary: "/skills: the skills that each repository offers" };

export default feature(about, ({ pi, dock, addCommand, hasData }) => {
  pi.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    if (systemPromptOptions.skills.length === 0 || !hasData("repo-skills", "config.json")) return;
    await (await load("filter")).filterSkills(dock, systemPromptOptions, ctx);
  });
  addCommand("skills", {
    description: "Choose the skills that the model is told of in this repository",
    handler: async (_args, ctx) => (await load("commands")).chooseSkills(dock, ctx),
  });
  addCommand("skills-list", {
    description: "List the skills that are off, by repository",
    handler: async (_args, ctx) => (await load("commands")).listDisabledSkills(dock, ctx),
  });
  addCommand("skills-reset", {
    description: "Turn every skill on in this repository",
    handler: async (_args, ctx) => (await load("commands")).resetSkills(dock, ctx),
  });
});
