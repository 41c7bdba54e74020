import { feature, loader } from "../../lib/app/feature.ts";
import type { Journey } from "./journey.ts";

const load = loader<{ command: typeof import("./command.ts") }>(import.meta.url);
const about = { name: "ship", job: "ship", summary: "/ship: from a card to a green pull request" };
/** The stages that a folded summary leaves out, unless they have a note. */
const ROUTINE = /^- (card|branch|merge|push|pr|threads): [^;]*$/;
/** The stage at which a change of conversation stopped the journey. A module outlives its conversation. */
let cutAt: string | undefined;

export default feature(about, ({ pi, dock, addCommand, addReport, addLine }) => {
  const state = dock.state<Journey | null>("ship", () => null);
  const noteStage = (): void => {
    cutAt = dock.find<{ busy?: unknown }>("ship")?.busy ? state.value?.stage : undefined;
  };
  pi.on("session_before_switch", noteStage);
  pi.on("session_before_fork", noteStage);
  // The state is read back only after `session_start`.
  pi.on("resources_discover", ({ reason }, ctx) => {
    const stage = reason === "reload" && state.value?.stage;
    if (stage) ctx.ui.notify(`/ship is stopped at ${stage}. Go on with /ship resume.`, "warning");
    else if (cutAt) ctx.ui.notify(`That stopped /ship at ${cutAt}. Go on with /ship resume.`, "warning");
    cutAt = undefined;
  });
  for (const type of ["ship", "ship-watch"]) addReport(type, { routine: ROUTINE });
  for (const type of ["ship-pull-request", "ship-replies"]) addReport(type, { quotes: true });
  addLine("drydock:ship-stage");
  addCommand("ship", {
    description: "Take work to a green pull request",
    handler: async (args, ctx) => (await load("command")).shipCommand(dock, state, args, ctx),
  });
});
