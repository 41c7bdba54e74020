import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ command: typeof import("./command.ts") }>(import.meta.url);
const about = { name: "ps", job: "run", summary: "/ps: jobs, dev servers and agents, with logs" };

export default feature(about, ({ dock, addCommand }) => {
  addCommand("ps", {
    description: "List running jobs, dev servers and lanes; read their logs, stop them, or write to a lane",
    handler: async (args, ctx) => (await load("command")).runCommand(dock, ctx, args),
  });
});
