import { feature, lazy } from "../../lib/app/feature.ts";
import { DESCRIPTION } from "./prompt.ts";
import { parameters, prepareArguments } from "./schema.ts";

const about = { name: "ask-user", summary: "ask_user: the model's questions, in one form" };

export default feature(about, async ({ dock, drawn, addTool }) => {
  const view = drawn ? await lazy(() => import("./render.ts")) : undefined;
  addTool({
    name: "ask_user",
    description: DESCRIPTION,
    parameters,
    prepareArguments,
    annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
    ...view?.renderers,
    execute: async (_id, { questions }, signal) => (await lazy(() => import("./ask.ts"))).ask(dock, questions, signal),
    effects: () => ({}),
  });
});
