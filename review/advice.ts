// What this program advises where pi would advise a slash command, which its user cannot type.
import type { AdvisedReview } from "../extensions/swarm/review/observer.ts";
import type { Report } from "../extensions/swarm/review/report.ts";
import { lazy } from "../lib/base/lazy.ts";
import { commandLine } from "../lib/base/shell/quote.ts";
import { oneLine } from "../lib/base/text.ts";
import type { Dock } from "../lib/session/dock.ts";

export function commandFor({ target = "origin/main...HEAD", option }: AdvisedReview): string {
  return commandLine("pi-drydock-review", target, ...(option ? [option] : []));
}

export function noLogin(model?: string): string {
  const problem = model ? `The model "${oneLine(model, 80)}" is unknown or not signed in.` : "No model is signed in.";
  return `${problem} Sign in to a provider in pi, or set the provider's key, such as ANTHROPIC_API_KEY, in the environment.`;
}

/** A missing sandbox needs its set-up here, and no `/reload`. */
export async function withOwnSandboxAdvice(dock: Dock, report: Report): Promise<Report> {
  if (report.warnings.length === 0) return report;
  const backend = await (await lazy(() => import("../lib/work/sandbox/backend.ts"))).backendOf(dock);
  if (!("fix" in backend) || !backend.setup) return report;
  return { ...report, warnings: report.warnings.map((it) => it.replace(backend.fix, `${backend.setup}.`)) };
}
