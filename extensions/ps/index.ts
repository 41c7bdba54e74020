import { feature, lazy } from "../../lib/app/feature.ts";

export default feature({ name: "ps", summary: "/ps: running jobs, dev servers and lanes, with logs" }, (pi, dock) => {
  dock.addBareCommand(pi, "ps", {
    description: "List running jobs, dev servers and lanes; read their logs or stop them",
    handler: async (ctx) => (await lazy(() => import("./command.ts"))).runCommand(dock, ctx),
  });
});
