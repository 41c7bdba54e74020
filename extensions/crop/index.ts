import { feature, lazy } from "../../lib/app/feature.ts";

const about = { name: "crop", summary: "/crop: a new session from some of this one's turns" };

export default feature(about, ({ pi, dock, addCommand }) => {
  addCommand("crop", {
    description: "Start a new session from a turn onward, or without some: [N | entry-id | drop A-B]",
    handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).cropCommand(dock, args, ctx),
  });
  // This comes after every extension's session_start, in which one may have set a model of its own.
  pi.on("resources_discover", async (_event, ctx) => {
    const note = ctx.sessionManager
      .getBranch()
      .findLast((it) => it.type === "custom" && it.customType === "drydock:crop");
    if (note?.type === "custom") await (await lazy(() => import("./restore-model.ts"))).restoreModel(pi, ctx, note);
  });
});
