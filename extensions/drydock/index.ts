import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ command: typeof import("./command.ts"); welcome: typeof import("./welcome.ts") }>(
  import.meta.url,
);
const about = { name: "drydock", job: "sessions", summary: "/drydock: this overview, and setup" };

export default feature(about, ({ pi, dock, drawn, addCommand, hasData }) => {
  addCommand("drydock", {
    description: "Show what pi-drydock can do and what needs attention, or set it up",
    handler: async (args, ctx) => (await load("command")).runCommand(dock, args, ctx),
  });
  if (drawn && !hasData("drydock", "welcomed")) {
    pi.on("resources_discover", async (_event, ctx) => (await load("welcome")).startWelcome(dock, ctx));
  }
});
