import { feature, lazy } from "../../lib/app/feature.ts";
import type { Meter } from "./meter.ts";

export default feature({ name: "tps", summary: "/tps: tokens a second, in the footer" }, (pi, dock) => {
  const meter = async (): Promise<Meter> => (await lazy(() => import("./meter.ts"))).meterOf(dock);
  pi.on("agent_start", async (_event, ctx) => {
    if (ctx.hasUI) (await meter()).readMode();
  });
  pi.registerCommand("tps", {
    description: "Speed meter: live, final or off",
    getArgumentCompletions: (typed) =>
      ["live", "final", "off"].filter((mode) => mode.startsWith(typed)).map((value) => ({ value, label: value })),
    handler: async (args, ctx) => (await meter()).command(args, ctx),
  });
});
