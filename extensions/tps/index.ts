import { feature, loader } from "../../lib/app/feature.ts";
import type { Meter } from "./meter.ts";

const load = loader<{ meter: typeof import("./meter.ts") }>(import.meta.url);
const about = { name: "tps", job: "sessions", summary: "/tps: tokens a second, in the footer" };

export default feature(about, ({ pi, dock, addCommand }) => {
  const meter = async (): Promise<Meter> => (await load("meter")).meterOf(dock);
  pi.on("agent_start", async (_event, ctx) => {
    if (ctx.hasUI) (await meter()).readMode();
  });
  addCommand("tps", {
    description: "Speed meter: live, final or off",
    handler: async (args, ctx) => (await meter()).command(args, ctx),
  });
});
