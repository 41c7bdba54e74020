import { feature, loader } from "../../lib/app/feature.ts";
import type { Crunch, Switches } from "./crunch.ts";

const load = loader<{ commands: typeof import("./commands.ts"); crunch: typeof import("./crunch.ts") }>(
  import.meta.url,
);
const about = { name: "crunch", guards: true, job: "review", summary: "/crunch: approve each edit first" };

export default feature(about, ({ pi, dock, addCommand, addReport }) => {
  let crunch: Crunch | undefined;
  const switches: Switches = {
    model: dock.state("crunch-model", () => "current"),
    on: dock.state(
      "crunch",
      () => false,
      async (on) => {
        if (on && dock.ctx.hasUI) crunch ??= new (await load("crunch")).Crunch(dock, switches);
        await crunch?.turn(on);
      },
    ),
  };
  addReport("crunch", { verbatim: true });
  pi.registerToolRenderer((tool, next) => (tool === "edit" && crunch ? crunch.display.wrapRenderers(next()) : next()));
  addCommand("crunch", {
    description: "Review each edit and write before it is made",
    handler: async (args, ctx) => (await load("commands")).crunchCommand(switches, args, ctx),
  });
  addCommand("crunch-model", {
    description: "Choose the model that explains changes",
    handler: async (args, ctx) => (await load("commands")).modelCommand(dock, switches, args, ctx),
  });
});
