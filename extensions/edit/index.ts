import { feature, lazy } from "../../lib/app/feature.ts";
import { normalizeArguments, parameters } from "./arguments.ts";
import { DESCRIPTION, GUIDELINES, SNIPPET } from "./prompt.ts";

const about = { name: "edit", summary: "edit: ordered edits that keep every other byte" };

export default feature(about, async ({ drawn, addTool }) => {
  if (/^\s*(1|true|yes)\s*$/i.test(process.env.PI_EDIT_SAFE_DISABLE ?? "")) return;
  const view = drawn ? await lazy(() => import("./render.ts")) : undefined;
  addTool({
    name: "edit",
    description: DESCRIPTION,
    promptSnippet: SNIPPET,
    promptGuidelines: GUIDELINES,
    parameters,
    constrainedSampling: { type: "json_schema", strict: "prefer" },
    // Run side by side, a later read, write or command of the same message would overtake the edit.
    executionMode: "sequential",
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
    prepareArguments: normalizeArguments,
    renderShell: "self",
    ...view?.renderers,
    execute: async (_id, request, signal, _onUpdate, ctx) =>
      (await lazy(() => import("./run.ts"))).runEdit(request, ctx.cwd, signal),
    effects: async (request, cwd) =>
      (await lazy(() => import("../../lib/work/gate/pi-tools.ts"))).PI_TOOLS.edit(request, cwd),
  });
});
