import { feature, lazy } from "../../lib/app/feature.ts";

const about = { name: "max-turns", summary: "--max-turns N: stops a run after N turns" };

export default feature(about, ({ pi, dock }) => {
  pi.registerFlag("max-turns", { type: "string", description: "Stop a run after this many answers of the model" });
  pi.on("session_start", async () => {
    const given = pi.getFlag("max-turns");
    if (given !== undefined) await (await lazy(() => import("./limit.ts"))).limitTurns(dock, String(given));
  });
});
