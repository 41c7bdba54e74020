import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { hostOf } from "../../lib/base/address.ts";
import { equalsIgnoringCase } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import { usageError, usageText } from "../../lib/base/usage/usage.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import { permit } from "../../lib/work/gate/permit.ts";
import { launch } from "./browser.ts";
import { ENVS, type Project, projectAt } from "./config.ts";
import { describeConfig } from "./describe.ts";
import { maskedError, whyNotLoaded } from "./failures.ts";
import help from "./help.json" with { type: "json" };
import { probeGuard } from "./mask.ts";
import { openSession } from "./sessions.ts";
import { setUp } from "./setup.ts";
import { targetOf } from "./target.ts";

const ANSWER_MS = 45_000;

export async function probeCommand(dock: Dock, args: string, ctx: ExtensionContext): Promise<void> {
  const [first = "", where = "", ...extra] = args.trim().split(/\s+/);
  const verb = first.toLowerCase();
  const known = verb === "login" ? extra.length === 0 : ["", "setup", "config"].includes(verb) && !where;
  if (!known) throw usageError(help.probe, `/probe does not know "${oneLine(args, 60)}".`);
  const project = await projectAt(ctx.cwd);
  if (verb === "config" || (!verb && (project.entry || !ctx.hasUI))) {
    return say(ctx, `${await describeConfig(dock, project, ctx.cwd)}\n${usageText(help.probe)}`);
  }
  if (!ctx.hasUI) throw new Error(`/probe ${verb} asks questions. Run it in pi's terminal.`);
  const outcome = await dock.hold(verb === "login" ? signIn(dock, project, ctx.cwd, where) : setUp(dock, project, ctx));
  if (!dock.closing.aborted) await say(ctx, outcome);
}

/** Lets the user sign in by hand, and keeps the cookies and storage that result. */
async function signIn(dock: Dock, project: Project, cwd: string, where: string): Promise<string> {
  const env = ENVS.find((name) => equalsIgnoringCase(name, where));
  if (where && !env && !where.includes("/"))
    throw usageError(help.probe, `"${oneLine(where, 60)}" is no environment or URL.`);
  const target = await targetOf(project, cwd, env ? "" : where, env);
  const effects = { hosts: [hostOf(target.url)], openWeb: true };
  await permit(dock, { tool: "probe", input: { action: "login" }, effects }, { typed: true });
  const browser = await launch(dock, { visible: true });
  try {
    const { context, save } = await openSession(browser, target, { viewport: null });
    const page = await context.newPage();
    const closed = new AbortController();
    page.on("close", () => closed.abort());
    await page.goto(target.url.href, { waitUntil: "commit", timeout: ANSWER_MS }).catch((error) => {
      throw new Error(whyNotLoaded(error, target.url, ANSWER_MS), { cause: error });
    });
    const question = `Sign in to ${target.url.origin} in the browser window, then answer Yes or close its tab.`;
    const done = await queueDialog(dock, closed.signal, (ui, signal) => ui.confirm("Signed in?", question, { signal }));
    if (!browser.isConnected()) throw new Error("The browser quit before the login was saved. Run /probe login again.");
    if (!done && !closed.signal.aborted) return "Nothing was saved.";
    await save();
    return `Saved the login for ${target.url.origin}.`;
  } catch (error) {
    throw maskedError(probeGuard(dock, project, where), error);
  } finally {
    await browser.close();
  }
}
