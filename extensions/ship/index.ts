import { feature, loader } from "../../lib/app/feature.ts";
import type { Journey } from "./journey.ts";

const load = loader<{ command: typeof import("./command.ts") }>(import.meta.url);
const about = { name: "ship", summary: "/ship: from a card to a draft pull request with green checks" };

export default feature(about, ({ pi, dock, addCommand }) => {
  const state = dock.state<Journey | null>("ship", () => null);
  // The state is read back only after `session_start`.
  pi.on("resources_discover", ({ reason }, ctx) => {
    const stage = reason === "reload" && state.value?.stage;
    if (stage) ctx.ui.notify(`/ship is stopped at ${stage}. Go on with /ship resume.`, "warning");
  });
  addCommand("ship", {
    description: "Take work to a green pull request: [KEY or description] [--yes], status, stop, resume",
    completions: ["status", "stop", "resume"],
    handler: async (args, ctx) => (await load("command")).shipCommand(dock, state, args, ctx),
  });
});
