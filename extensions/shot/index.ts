import { feature, lazy } from "../../lib/app/feature.ts";

const about = { name: "shot", summary: "/shot: sends your latest screenshots" };

export default feature(about, ({ dock, addCommand }) => {
  addCommand("shot", {
    description: "Send a message with your latest screenshots: /shot [n] [message]",
    handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).shot(dock, args, ctx),
  });
});
