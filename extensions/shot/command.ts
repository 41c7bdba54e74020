import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { shortPath } from "../../lib/base/paths.ts";
import { count, messageOf, oneLine } from "../../lib/base/text.ts";
import { timeAgo } from "../../lib/domain/images/age.ts";
import { fitImage, type Parts, whyImagesNotSent } from "../../lib/domain/images/fit.ts";
import { readImageFile } from "../../lib/domain/images/format.ts";
import { refuseMessage } from "../../lib/domain/images/refuse.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { noteMasked } from "../../lib/work/secrets/send.ts";
import { latestShots, type Shot, shotFolder } from "./folder.ts";
import { screenshots } from "./prompt.ts";

const MAX_SHOTS = 20;
const START_MS = 60_000;
const OLD_MS = 24 * 60 * 60_000;

export async function shot(dock: Dock, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const typed = `/shot ${args}`.trim();
  try {
    const { content, report } = await compose(dock, args, ctx);
    if (!ctx.isIdle() && !ctx.signal) throw new Error("pi is compacting the conversation. Send it again after that.");
    await say(ctx, report, ctx.hasUI ? "info" : "warning");
    turnLimitOf(dock).restart();
    noteMasked(dock, typed);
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
  await confirmOld(dock, ctx, shots);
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

/** An old picture was not taken for this message. The folder may be the wrong one, and the picture a private photo. */
async function confirmOld(dock: Dock, ctx: ExtensionCommandContext, shots: Shot[]): Promise<void> {
  const old = shots.filter(({ takenAt }) => Date.now() - takenAt > OLD_MS);
  if (old.length === 0) return;
  const names = old.map(({ path, takenAt }) => `${oneLine(shortPath(path), 400)}, ${timeAgo(takenAt)}`).join("\n");
  const title = `Send ${count(old.length, "old picture")}?`;
  const why = "A picture that is over a day old may not be the one that you meant to give the model.";
  if (
    ctx.hasUI &&
    (await queueDialog(dock, undefined, (ui, signal) => ui.confirm(title, `${names}\n${why}`, { signal, risky: true })))
  )
    return;
  throw new Error(
    `A picture that is over a day old needs your yes${ctx.hasUI ? "" : " on pi's screen"}:\n${names}\nTake a new screenshot, or set PI_SHOT_DIR to the folder that yours go to.`,
  );
}
