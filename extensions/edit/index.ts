import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{
  "../../lib/work/gate/pi-tools": typeof import("../../lib/work/gate/pi-tools.ts");
  arguments: typeof import("./arguments.ts");
  render: typeof import("./render.ts");
  run: typeof import("./run.ts");
  "unseen/rule": typeof import("./unseen/rule.ts");
}>(import.meta.url);
const { TOOL } = declaration as unknown as typeof DECLARATION;
const about = { name: "edit", posixOnly: true, job: "safety", summary: "edit: edits that keep every other byte" };

export default feature(about, async ({ dock, drawn, addTool, addRule }) => {
  if (/^\s*(1|true|yes)\s*$/i.test(process.env.PI_EDIT_SAFE_DISABLE ?? "")) return;
  addRule({
    name: "unseen-work",
    wants: ({ tool, entries }) => tool === "write" && entries !== undefined,
    judge: async (facts) => (await load("unseen/rule")).judgeWrite(dock, facts),
  });
  const view = drawn ? await load("render") : undefined;
  addTool({
    ...TOOL,
    unmasked: true,
    loadFolding: async () => (await load("arguments")).normalizeArguments,
    renderShell: "self",
    ...view?.renderers,
    execute: async (_id, request, signal, _onUpdate, ctx) => (await load("run")).runEdit(request, ctx.cwd, signal),
    effects: async (request, cwd) => (await load("../../lib/work/gate/pi-tools")).PI_TOOLS.edit(request, cwd),
  });
});
