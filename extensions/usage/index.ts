import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { feature, loader } from "../../lib/app/feature.ts";

import type { ProviderId } from "./provider-id.ts";

const load = loader<{ command: typeof import("./command.ts"); watch: typeof import("./watch.ts") }>(import.meta.url);
const METERED: ProviderId[] = ["openai-codex", "github-copilot", "anthropic"];

const about = { name: "usage", job: "sessions", summary: "/usage: plan limits, and this conversation's spend" };

export default feature(about, ({ pi, dock, addCommand }) => {
  let watching = false;
  async function follow(ctx: ExtensionContext, provider: string | undefined): Promise<void> {
    const id = METERED.find((it) => it === provider);
    watching ||= ctx.hasUI && id !== undefined;
    if (watching) (await load("watch")).watchOf(dock).follow(id);
  }
  pi.on("session_start", (_event, ctx) => follow(ctx, ctx.model?.provider));
  pi.on("model_select", ({ model }, ctx) => follow(ctx, model.provider));
  addCommand("usage", {
    description: "Show plan limits and this conversation's spend",
    handler: async (_args, ctx) => (await load("command")).usage(dock, ctx),
  });
});
