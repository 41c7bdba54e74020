import { feature, lazy } from "../../lib/app/feature.ts";
import { normalizeArguments } from "./arguments.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const { TOOL } = declaration as unknown as typeof DECLARATION;
const about = { name: "edit", summary: "edit: ordered edits that keep every other byte" };

export default feature(about, async ({ dock, drawn, addTool, addRule }) => {
  if (/^\s*(1|true|yes)\s*$/i.test(process.env.PI_EDIT_SAFE_DISABLE ?? "")) return;
  addRule({
    name: "unseen-work",
    wants: ({ tool, entries }) => tool === "write" && entries !== undefined,
    judge: async (facts) => (await lazy(() => import("./unseen/rule.ts"))).judgeWrite(dock, facts),
  });
  const view = drawn ? await lazy(() => import("./render.ts")) : undefined;
  addTool({
    ...TOOL,
    prepareArguments: normalizeArguments,
    renderShell: "self",
    ...view?.renderers,
    execute: async (_id, request, signal, _onUpdate, ctx) =>
      (await lazy(() => import("./run.ts"))).runEdit(request, ctx.cwd, signal),
    effects: async (request, cwd) =>
      (await lazy(() => import("../../lib/work/gate/pi-tools.ts"))).PI_TOOLS.edit(request, cwd),
  });
});
