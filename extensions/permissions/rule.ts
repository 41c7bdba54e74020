// The two rules that this feature puts on the gate.

import { messageOf } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { doubtAbout, isPowerShell } from "../../lib/work/gate/doubt.ts";
import type { Ask, Choice, Decision, Terms, Verdict } from "../../lib/work/gate/rule.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { approvalPatternsFor } from "./approval-patterns.ts";
import { type ApprovalScope, approvalsOf, changeApprovals } from "./approvals.ts";
import { askModel } from "./classifier.ts";
import { isConfined } from "./confined.ts";
import { ruleContextOf } from "./context.ts";
import { denyingPattern, limitsCommandsOrFiles } from "./deny.ts";
import { forgePatternsFor } from "./forge-approvals.ts";
import { type DecisionRecord, record } from "./log.ts";
import { modelApprovalOf } from "./model-approvals.ts";
import { filesWrittenBy, watchWrites } from "./own-files.ts";
import { denied } from "./prompt.ts";
import { type AskReason, REASONS } from "./reasons.ts";
import { redactionFor } from "./redact.ts";
import { applyRules } from "./rule-order.ts";
import { offeredPatterns } from "./savings.ts";
import type { Permissions } from "./state.ts";
import { withTrustChoice } from "./trust-choice.ts";

export { deniedFiles } from "./deny.ts";

/** Who lets the call run, or why it asks and what the user may allow from then on. */
type Assessment = { rule: string } & (
  | { by: "rules" | "model" | "remembered" | "user" }
  | { reason: AskReason; patterns: string[] }
);

const LIMIT_WHY =
  "the limit for a command that Auto let through (drydock.permissions.bashTimeoutSeconds and bashMaxOutputMb)";

export function judgeDeny(dock: Dock, facts: Facts): Verdict | undefined {
  const startedAt = performance.now();
  // What reads as a denied command in bash is one in PowerShell too.
  const shell = isPowerShell(facts) ? { command: String(facts.input.command), cwd: facts.cwd } : facts.shell;
  const pattern = denyingPattern(dock, { ...facts, shell });
  if (pattern === undefined) {
    const terms = redactionFor(dock, facts);
    const doubt = limitsCommandsOrFiles(dock) ? doubtAbout(facts, "the deny patterns") : undefined;
    if (doubt) return { ...doubt, decided: () => terms };
    return terms && { outcome: "run", decided: () => terms };
  }
  const why = { reason: "denied", rule: "deny", ms: Math.round(performance.now() - startedAt) };
  record(dock, { callId: facts.id, tool: facts.tool, outcome: "refused", decider: "rules", ...why });
  return { outcome: "block", reason: denied(pattern) };
}

export async function judgeCall(
  dock: Dock,
  own: Permissions,
  facts: Facts,
  signal?: AbortSignal,
): Promise<Verdict | undefined> {
  const startedAt = performance.now();
  const finding = await assess(dock, own, facts, signal).catch(async (error): Promise<Assessment> => {
    await say(dock.ctx, `The permission rules failed: ${messageOf(error)}`, "warning");
    return { reason: "rule_error", rule: "error", patterns: [] };
  });
  if (!finding) return undefined;
  const ms = Math.round(performance.now() - startedAt);
  const decided = ({ allowed, by }: Decision): Terms | undefined => {
    const decider: DecisionRecord["decider"] = by === "rules" && "by" in finding ? finding.by : by;
    const reason = "reason" in finding ? finding.reason : allowed && by === "rules" ? "allowed" : "other_rule";
    const outcome = allowed ? "ran" : "refused";
    record(dock, { callId: facts.id, tool: facts.tool, outcome, decider, reason, rule: finding.rule, ms });
    return allowed ? termsFor(dock, facts, decider === "rules" || decider === "model") : undefined;
  };
  if ("by" in finding) return { outcome: "run", decided };
  // An approval is stored and shown, so none is offered that holds a secret.
  const patterns = finding.patterns.some((it) => secretGuard(dock).find(it).length > 0) ? [] : finding.patterns;
  offeredPatterns(dock).set(facts.id, patterns);
  const ask = askVerdict(dock, own, finding.reason, patterns);
  return { ...(finding.reason === "untrusted_project_code" ? withTrustChoice(dock, facts, ask) : ask), decided };
}

async function assess(
  dock: Dock,
  own: Permissions,
  facts: Facts,
  signal?: AbortSignal,
): Promise<Assessment | undefined> {
  const context = ruleContextOf(dock, facts);
  const ruling = await applyRules(dock, facts, context);
  if (!ruling) return undefined;
  const { rule } = ruling;
  if (facts.typed) return { by: "user", rule: "typed" };
  if (facts.agreed) return { by: "user", rule: "agreed" };
  const auto = own.mode.value === "auto";
  // A Codex lane's change is made already, and waits in its worktree for the user to merge it.
  if (ruling.kind === "safe" && facts.done) return { by: "rules", rule };
  const patterns =
    ruling.kind === "floor"
      ? await forgePatternsFor(dock, facts, context, auto)
      : approvalPatternsFor(facts, context.project);
  if (await isRemembered(dock, own, patterns)) return { by: "remembered", rule: "approval" };
  if (ruling.kind === "floor") return { reason: ruling.reason, rule, patterns };
  if (!auto) return { reason: "ask_mode", rule, patterns };
  if (ruling.kind === "safe") return { by: "rules", rule };
  if (ruling.kind === "open" || !facts.shell) return { reason: ruling.reason, rule, patterns };
  if (await isConfined(dock, facts, facts.shell, context)) return { by: "rules", rule: "sandboxed" };
  if (dock.settings.permissions.classifier === "rules") return { reason: ruling.reason, rule, patterns };
  const earlier = modelApprovalOf(dock, facts.shell, context.project, rule);
  if (earlier.isGiven()) return { by: "model", rule: "earlier-yes" };
  const opinion = await askModel(dock, facts.shell, context.project, signal);
  if (opinion === "allow") {
    earlier.give();
    return { by: "model", rule };
  }
  return { reason: opinion === "unasked" ? ruling.reason : `model_${opinion}`, rule, patterns };
}

async function isRemembered(dock: Dock, own: Permissions, patterns: string[]): Promise<boolean> {
  if (patterns.length === 0) return false;
  const allowed = Object.values(await approvalsOf(dock, own)).flat();
  return patterns.every((pattern) => allowed.includes(pattern));
}

function askVerdict(dock: Dock, own: Permissions, reason: AskReason, patterns: string[]): Ask {
  const mode = own.mode.value;
  let picked = false;
  const remember = (span: ApprovalScope): Choice => ({
    label: `Allow ${patterns.join(", ")} for this ${span}`,
    effect: "remember",
    async pick() {
      picked = true;
      await changeApprovals(dock, own, span, (known) => [...known, ...patterns]).catch((error) =>
        say(dock.ctx, `Allowed once, but not remembered: ${messageOf(error)}`, "warning"),
      );
      return { allowed: true };
    },
  });
  return {
    outcome: "ask",
    reason: REASONS[reason],
    risky: reason === "destructive" || reason === "unsaved_work",
    also: patterns.length > 0 ? [remember("conversation"), remember("project")] : [],
    // Lanes queue up with the same question, and one answer may settle them all.
    isStale: async () => !picked && (own.mode.value !== mode || (await isRemembered(dock, own, patterns))),
  };
}

function termsFor(dock: Dock, { shell, writes }: Facts, unseen: boolean): Terms {
  const note = watchWrites(dock, shell ? filesWrittenBy(shell) : writes);
  // A command that fails has still filled its log.
  const after: Terms["after"] = ({ isError }) => void ((shell || !isError) && note());
  if (!shell || !unseen) return { after };
  const { bashTimeoutSeconds: seconds, bashMaxOutputMb } = dock.settings.permissions;
  return { after, limit: { seconds, bytes: bashMaxOutputMb * 2 ** 20, why: LIMIT_WHY } };
}
