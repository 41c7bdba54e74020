import { feature, lazy } from "../../lib/app/feature.ts";
import type { Need } from "../../lib/session/dock.ts";
import type * as Commands from "./commands.ts";

const about = {
  name: "paste",
  summary: "Ctrl+V attaches images; /images, /image-cache-clear",
  needs: async (): Promise<Need[]> => (await lazy(() => import("./clipboard.ts"))).needs(),
};

export default feature(about, async ({ pi, dock, drawn, addCommand }) => {
  const commands = (): Promise<typeof Commands> => lazy(() => import("./commands.ts"));
  addCommand("images", {
    description: "List the pasted images of the last 24 hours",
    bare: true,
    handler: async (_args, ctx) => (await commands()).list(ctx),
  });
  addCommand("image-cache-clear", {
    description: "Delete all pasted images",
    bare: true,
    handler: async (_args, ctx) => (await commands()).clear(ctx),
  });
  pi.on("input", async (event, ctx) => {
    if (!event.text.includes("[Image#")) return;
    return (await lazy(() => import("./attach.ts"))).attach(dock, event, ctx);
  });
  if (drawn) (await lazy(() => import("./terminal.ts"))).register(pi, dock);
});
