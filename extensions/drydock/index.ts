import { feature, lazy } from "../../lib/app/feature.ts";

export default feature({ name: "drydock", summary: "/drydock: this overview" }, (pi, dock) => {
  dock.addBareCommand(pi, "drydock", {
    description: "Show pi-drydock's version, features, and what they still need",
    handler: async (ctx) => (await lazy(() => import("./overview.ts"))).showOverview(dock, ctx),
  });
});
