import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ overview: typeof import("./overview.ts") }>(import.meta.url);
const about = { name: "drydock", job: "sessions", summary: "/drydock: this overview" };

export default feature(about, ({ dock, addCommand }) => {
  addCommand("drydock", {
    description: "Show pi-drydock's version, features, and what they still need",
    handler: async (_args, ctx) => (await load("overview")).showOverview(dock, ctx),
  });
});
