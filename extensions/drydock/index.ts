import { feature, lazy } from "../../lib/app/feature.ts";

const about = { name: "drydock", summary: "/drydock: this overview" };

export default feature(about, ({ dock, addCommand }) => {
  addCommand("drydock", {
    description: "Show pi-drydock's version, features, and what they still need",
    bare: true,
    handler: async (_args, ctx) => (await lazy(() => import("./overview.ts"))).showOverview(dock, ctx),
  });
});
