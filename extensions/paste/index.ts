import { feature, loader } from "../../lib/app/feature.ts";
import type { Need } from "../../lib/session/dock.ts";

const load = loader<{
  attach: typeof import("./attach.ts");
  clipboard: typeof import("./clipboard.ts");
  commands: typeof import("./commands.ts");
  terminal: typeof import("./terminal.ts");
}>(import.meta.url);
const about = {
  name: "paste",
  job: "sessions",
  summary: "Ctrl+V attaches images; /images, /image-cache-clear",
  needs: async (): Promise<Need[]> => (await load("clipboard")).needs(),
};

export default feature(about, async ({ pi, dock, drawn, addCommand }) => {
  addCommand("images", {
    description: "List the pasted images of the last 24 hours",
    handler: async (_args, ctx) => (await load("commands")).list(ctx),
  });
  addCommand("image-cache-clear", {
    description: "Delete all pasted images",
    handler: async (_args, ctx) => (await load("commands")).clear(ctx),
  });
  pi.on("input", async (event, ctx) => {
    if (!event.text.includes("[Image#")) return;
    return (await load("attach")).attach(dock, event, ctx);
  });
  if (drawn) (await load("terminal")).register(pi, dock);
});
