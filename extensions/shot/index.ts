import { feature, lazy } from "../../lib/app/feature.ts";

export default feature({ name: "shot", summary: "/shot: sends your latest screenshots" }, (pi, dock) => {
  pi.registerCommand("shot", {
    description: "Send a message with your latest screenshots: /shot [n] [message]",
    handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).shot(dock, args, ctx),
  });
});
