import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { count, messageOf, oneLine } from "../../lib/base/text.ts";
import { timeAgo } from "../../lib/domain/images/age.ts";
import { fitImage, type Parts, whyImagesNotSent } from "../../lib/domain/images/fit.ts";
import { readImageFile } from "../../lib/domain/images/format.ts";
import { refuseMessage } from "../../lib/domain/images/refuse.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { noteCommand } from "../../lib/session/user-input.ts";
import { say } from "../../lib/ui/presenter.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { latestShots, shotFolder } from "./folder.ts";
import { screenshots } from "./prompt.ts";

const MAX_SHOTS = 20;
const START_MS = 60_000;

export async function shot(dock: Dock, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const typed = `/shot ${args}`.trim();
  try {
    const { content, report } = await compose(dock, args, ctx);
    if (!ctx.isIdle() && !ctx.signal) throw new Error("pi is compacting the conversation. Send it again after that.");
    await say(ctx, report, ctx.hasUI ? "info" : "warning");
    turnLimitOf(dock).restart();
    noteCommand(dock, typed);
    dock.pi.sendUserMessage(content, { deliverAs: "steer" });
  } catch (error) {
    return refuseMessage(ctx, typed, messageOf(error));
  }
  if (ctx.mode === "tui") return;
  if (ctx.isIdle()) await runStarted(dock);
  await ctx.waitForIdle();
}

/** pi counts as idle while it prepares a message, and print mode would exit. Another extension may take the message. */
function runStarted({ pi, closing }: Dock): Promise<void> {
  return new Promise((done) => {
    const end = (): void => {
      clearTimeout(timer);
      unlisten();
      closing.removeEventListener("abort", end);
      done();
    };
    const timer = setTimeout(end, START_MS);
    const unlisten = pi.on("agent_start", end);
    closing.addEventListener("abort", end);
  });
}

async function compose(
  dock: Dock,
  args: string,
  ctx: ExtensionCommandContext,
): Promise<{ content: Parts; report: string }> {
  const [, digits = "1", message = ""] = args.trim().match(/^(?:(-?\d+)(?:\s+|$))?(.*)$/s) ?? [];
  const n = Number(digits);
  if (n < 1 || n > MAX_SHOTS) {
    throw new Error(`/shot takes 1 to ${MAX_SHOTS} screenshots. If the message starts with a number, put 1 before it.`);
  }
  await resolveModel(ctx);
  const shots = await latestShots(await shotFolder(ctx.cwd), n);
  const text = [message, screenshots(shots.map(({ name }) => name))].filter(Boolean).join("\n\n");
  const content: Parts = [{ type: "text", text }];
  for (const { name, path } of shots) {
    content.push(...(await fitImage(dock, ctx, { bytes: await readImageFile(path, name), name, path })));
  }
  const why = whyImagesNotSent(dock, ctx);
  const report = [
    ...shots.map(({ name, takenAt }) => `${oneLine(name)}, ${timeAgo(takenAt)}`),
    shots.length < n && `The folder has only ${count(shots.length, "screenshot")}.`,
    why && `Only the path is sent, because ${why}.`,
  ];
  return { content, report: report.filter(Boolean).join("\n") };
}
