// Makes slash commands of the shipped and the saved workflows. It loads with every pi.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { Entry } from "../../lib/app/entry.ts";
import { loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { Commands } from "./saved.ts";
import type { DECLARATION } from "./schema.ts";

const load = loader<{ command: typeof import("./command.ts"); saved: typeof import("./saved.ts") }>(import.meta.url);

const { SHIPPED, NEEDS } = declaration as unknown as typeof DECLARATION;

function hasFiles(folder: string): boolean {
  try {
    return readdirSync(folder).length > 0;
  } catch {
    return false;
  }
}

export function addWorkflowCommands({ pi, dock, addCommand }: Entry): void {
  const offered = new Set<string>();
  const isFree = (name: string): boolean => !pi.getCommands().some((it) => it.name === name);
  const commands: Commands = {
    offered,
    offer(name, description, needs) {
      if (!isFree(name)) return;
      offered.add(name);
      addCommand(name, {
        description,
        handler: async (typed) => (await load("command")).runCommand(dock, name, typed, needs),
      });
    },
  };
  addCommand("workflows", {
    description: "List workflows and recent runs",
    handler: async (typed, ctx) => (await load("command")).workflows(dock, commands, typed, ctx),
  });
  // By now the project's trust is settled, and other commands have their names. They keep them: ours would hide a
  // prompt template, and pi would rename both ours and another extension's.
  pi.on("resources_discover", async (_event, ctx) => {
    if ([getAgentDir(), join(ctx.cwd, CONFIG_DIR_NAME)].some((base) => hasFiles(join(base, "workflows")))) {
      (await load("saved")).addSavedCommands(dock, commands);
    }
    for (const [name, description] of Object.entries(SHIPPED)) commands.offer(name, description, NEEDS[name]);
    if (!isFree("code-review")) return;
    addCommand("code-review", {
      description: "Review the current change with the swarm",
      handler: async (typed, ctx) => (await load("command")).codeReview(dock, typed, ctx),
    });
  });
}
