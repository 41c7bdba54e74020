import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ command: typeof import("./command.ts") }>(import.meta.url);
const about = { name: "shot", job: "sessions", summary: "/shot: sends your latest screenshots" };

export default feature(about, ({ dock, addCommand }) => {
  addCommand("shot", {
    description: "Send a message with your latest screenshots",
    handler: async (args, ctx) => (await load("command")).shot(dock, args, ctx),
  });
});
