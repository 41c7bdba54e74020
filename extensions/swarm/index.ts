import { feature, lazy } from "../../lib/app/feature.ts";
import { DESCRIPTION, WHEN } from "./prompt.ts";
import { MESSAGE_TYPE, outputSchema, parameters } from "./schema.ts";

export default feature(
  {
    name: "swarm",
    summary: "/swarm: review by parallel lanes, fixes in worktrees",
    needs: async (dock) => (await lazy(() => import("./needs.ts"))).needs(dock),
  },
  async (pi, dock) => {
    const view = dock.tools.drawn ? await lazy(() => import("./render.ts")) : undefined;
    dock.tools.add(
      pi,
      {
        name: "swarm",
        label: "swarm",
        description: DESCRIPTION,
        parameters,
        outputSchema,
        exposure: "deferred",
        // A review or merge must see the edits that the same message made before it.
        executionMode: "sequential",
        annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
        ...view?.renderers,
        async execute(_id, request, signal) {
          const { act } = await lazy(() => import("./actions.ts"));
          const { failed, ...data } = await act(dock, request, signal);
          const { text, ...details } = data;
          return { content: [{ type: "text", text }], details, structuredContent: data, isError: failed };
        },
      },
      {
        when: WHEN,
        effects: async (request, cwd) => (await lazy(() => import("./actions.ts"))).effectsOf(request, cwd),
      },
    );
    if (view) pi.registerMessageRenderer(MESSAGE_TYPE, view.renderMessage);
    pi.registerCommand("swarm", {
      description:
        "Review a change and fix it in worktrees: review, prove, dismiss, fix, diff, merge, status, kill, clean",
      getArgumentCompletions: async (typed) => (await lazy(() => import("./arguments.ts"))).complete(typed),
      handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).runCommand(dock, args, ctx),
    });
  },
);
