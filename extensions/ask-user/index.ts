import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{
  arguments: typeof import("./arguments.ts");
  ask: typeof import("./ask.ts");
  render: typeof import("./render.ts");
}>(import.meta.url);
const { TOOL } = declaration as unknown as typeof DECLARATION;
const about = { name: "ask-user", job: "sessions", summary: "ask_user: the model's questions, in one form" };

export default feature(about, async ({ dock, drawn, addTool }) => {
  const view = drawn ? await load("render") : undefined;
  addTool({
    ...TOOL,
    unmasked: true,
    loadFolding: async () => (await load("arguments")).prepareArguments,
    ...view?.renderers,
    execute: async (_id, { questions }, signal) => (await load("ask")).ask(dock, questions, signal),
    effects: () => ({}),
  });
});
