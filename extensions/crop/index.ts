import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ command: typeof import("./command.ts"); "restore-model": typeof import("./restore-model.ts") }>(
  import.meta.url,
);
const about = { name: "crop", job: "sessions", summary: "/crop: a new session from some of this one's turns" };

export default feature(about, ({ pi, dock, addCommand }) => {
  addCommand("crop", {
    description: "Start a new session from a turn onward, or without some",
    handler: async (args, ctx) => (await load("command")).cropCommand(dock, args, ctx),
  });
  // This comes after every extension's session_start, in which one may have set a model of its own.
  pi.on("resources_discover", async (_event, ctx) => {
    const note = ctx.sessionManager
      .getBranch()
      .findLast((it) => it.type === "custom" && it.customType === "drydock:crop");
    if (note?.type === "custom") await (await load("restore-model")).restoreModel(pi, ctx, note);
  });
});
