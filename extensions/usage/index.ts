import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { feature, lazy } from "../../lib/app/feature.ts";

const METERED = ["openai-codex", "github-copilot", "anthropic"] as const;

export type ProviderId = (typeof METERED)[number];

export default feature({ name: "usage", summary: "/usage: plan limits, and this conversation's spend" }, (pi, dock) => {
  let watching = false;
  async function follow(ctx: ExtensionContext, provider: string | undefined): Promise<void> {
    const id = METERED.find((it) => it === provider);
    watching ||= ctx.hasUI && id !== undefined;
    if (watching) (await lazy(() => import("./watch.ts"))).watchOf(dock).follow(id);
  }
  pi.on("session_start", (_event, ctx) => follow(ctx, ctx.model?.provider));
  pi.on("model_select", ({ model }, ctx) => follow(ctx, model.provider));
  dock.addBareCommand(pi, "usage", {
    description: "Show plan limits and this conversation's spend",
    handler: async (ctx) => (await lazy(() => import("./command.ts"))).usage(dock, ctx),
  });
});
