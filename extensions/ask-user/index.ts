import { feature, lazy } from "../../lib/app/feature.ts";
import { prepareArguments } from "./arguments.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const { TOOL } = declaration as unknown as typeof DECLARATION;
const about = { name: "ask-user", summary: "ask_user: the model's questions, in one form" };

export default feature(about, async ({ dock, drawn, addTool }) => {
  const view = drawn ? await lazy(() => import("./render.ts")) : undefined;
  addTool({
    ...TOOL,
    prepareArguments,
    ...view?.renderers,
    execute: async (_id, { questions }, signal) => (await lazy(() => import("./ask.ts"))).ask(dock, questions, signal),
    effects: () => ({}),
  });
});
