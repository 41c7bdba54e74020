import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ limit: typeof import("./limit.ts") }>(import.meta.url);
const about = { name: "max-turns", job: "safety", summary: "--max-turns N: stops a run after N turns" };

export default feature(about, ({ pi, dock }) => {
  pi.registerFlag("max-turns", { type: "string", description: "Stop a run after this many answers of the model" });
  pi.on("session_start", async () => {
    const given = pi.getFlag("max-turns");
    if (given !== undefined) await (await load("limit")).limitTurns(dock, String(given));
  });
});
