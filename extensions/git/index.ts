import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "@earendil-works/pi-coding-agent";
import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ status: typeof import("./status.ts") }>(import.meta.url);
const FLAG = "no-git-context";

function inRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && inRepository(dirname(folder)));
}

const about = { name: "git", job: "sessions", summary: "Tells the model the repository's state" };

export default feature(about, ({ pi, dock }) => {
  let off = false;
  pi.registerFlag(FLAG, { type: "boolean", description: `Send the model no git status. Write --${FLAG}=true` });
  pi.on("session_start", () => {
    if (!pi.getFlag(FLAG)) return;
    // pi turns a boolean flag on whatever its value is, and takes the next word as that value.
    const value = String(parseArgs(process.argv.slice(2)).unknownFlags.get(FLAG) ?? true).trim();
    off = !/^false$/i.test(value);
    if (off && !/^true$/i.test(value)) {
      dock.problems.push(`pi took ${JSON.stringify(value)} as the value of --${FLAG}. Write --${FLAG}=true.`);
    }
  });
  pi.on("before_agent_start", async (_event, ctx) => {
    if (off || !dock.settings.git.enabled || !inRepository(ctx.cwd)) return undefined;
    return (await load("status")).statusMessageIfChanged(dock, ctx);
  });
});
