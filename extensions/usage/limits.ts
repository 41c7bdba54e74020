// Reading the providers' figures. None of these formats is documented, so any field may be missing or of another type.
import { type Static, Type } from "typebox";
import { isRecord } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";

export const limitSchema = Type.Object({
  /** Such as `5h`, `wk` or `premium`. */
  name: Type.String(),
  /** Set on a quota beside the plan's main one, such as one model's: its id, and its name once that is known. */
  pool: Type.Optional(Type.String()),
  poolName: Type.Optional(Type.String()),
  /** In percent. Absent when unknown. */
  left: Type.Optional(Type.Number()),
  unlimited: Type.Optional(Type.Boolean()),
  quota: Type.Optional(Type.Number()),
  remaining: Type.Optional(Type.Number()),
  resetsAt: Type.Optional(Type.Number()),
});

export type Limit = Static<typeof limitSchema>;
export type Headers = Record<string, string>;

export interface PlanUsage {
  limits: Limit[];
  plan?: string;
  /** Bought on top of the plan. */
  credits?: string;
}

const WINDOWS = ["primary", "secondary"];
const MAX_POOLS = 20;
const DAY_MINUTES = 24 * 60;

export function codexReply(reply: unknown, now: number): PlanUsage {
  const { rate_limit, additional_rate_limits: more, code_review_rate_limit, plan_type, credits } = fields(reply);
  const windowsOf = (quota: unknown): Limit[] =>
    WINDOWS.flatMap((which) => {
      const window = fields(fields(quota)[`${which}_window`]);
      const resetsAt = time(window.reset_at) ?? time(now / 1000 + (number(window.reset_after_seconds) ?? Number.NaN));
      return codexWindow(which, window.used_percent, (number(window.limit_window_seconds) ?? 0) / 60, resetsAt);
    });
  const limits = [
    ...windowsOf(rate_limit),
    ...furtherQuotas(more, windowsOf),
    ...inPool(windowsOf(code_review_rate_limit), "codex_code_review", "code review"),
  ];
  const { unlimited, has_credits, balance } = fields(credits);
  const bought = has_credits === true ? number(balance)?.toLocaleString("en-US") : undefined;
  return { limits, plan: word(plan_type), credits: unlimited === true ? "unlimited" : bought };
}

/** They come as a list, or as an object by name. */
function furtherQuotas(quotas: unknown, windowsOf: (quota: unknown) => Limit[]): Limit[] {
  const named: [string | undefined, unknown][] = Array.isArray(quotas)
    ? quotas.map((it) => [undefined, it])
    : Object.entries(fields(quotas));
  return named.slice(0, MAX_POOLS).flatMap(([key, quota]) => {
    const { rate_limit, metered_feature, limit_id, limit_name = key } = fields(quota);
    return inPool(windowsOf(rate_limit ?? quota), metered_feature ?? limit_id ?? limit_name ?? "other", limit_name);
  });
}

/**
 * Each quota has its own family of headers, `x-ID-primary-used-percent` and so on. The family `codex` holds the quota
 * that the request drew on, which `x-codex-active-limit` names. The main one goes by names such as `premium` there.
 */
export function codexHeaders(headers: Headers): Limit[] {
  const ids = Object.keys(headers).flatMap(
    (name) => /^x-(.+)-(?:primary|secondary)-used-percent$/.exec(name)?.[1] ?? [],
  );
  const active = poolKey(word(headers["x-codex-active-limit"]) ?? "codex");
  const hasOwnFamily = active !== "codex" && ids.some((id) => poolKey(id) === active);
  return [...new Set(["codex", ...ids])].slice(0, MAX_POOLS).flatMap((id) => {
    if (id === "codex" && hasOwnFamily) return [];
    const limits = WINDOWS.flatMap((which) => {
      const header = (name: string): unknown => headers[`x-${id}-${which}-${name}`];
      return codexWindow(which, header("used-percent"), number(header("window-minutes")), time(header("reset-at")));
    });
    return inPool(limits, id === "codex" && active.startsWith("codex_") ? active : id, headers[`x-${id}-limit-name`]);
  });
}

export function codexEvent(event: unknown): Limit[] {
  if (!isRecord(event) || event.type !== "codex.rate_limits") return [];
  const windowsOf = (quota: unknown): Limit[] =>
    WINDOWS.flatMap((which) => {
      const window = fields(fields(quota)[which]);
      return codexWindow(which, window.used_percent, number(window.window_minutes), time(window.reset_at));
    });
  const id = event.metered_limit_name ?? event.limit_id ?? event.limit_name;
  return [
    ...inPool(windowsOf(event.rate_limits), id, event.limit_name),
    ...furtherQuotas(event.additional_rate_limits, windowsOf),
  ];
}

/** The main quota has the id `codex`, or none. */
function inPool(limits: Limit[], id: unknown, name: unknown): Limit[] {
  const pool = word(id);
  if (!pool || poolKey(pool) === "codex") return limits;
  return limits.map((limit) => ({ ...limit, pool, poolName: word(name) }));
}

/** Whether a limit is of the quota with this id or name. Headers, events and replies spell them differently. */
export function isOfPool({ pool, poolName }: Limit, idOrName: string): boolean {
  return [pool, poolName].some((it) => it !== undefined && poolKey(it) === poolKey(idOrName));
}

function poolKey(text: string): string {
  return text.toLowerCase().replaceAll("-", "_");
}

/** Such as `wk`, or `GPT-5.3-Codex-Spark wk`. */
export function labelOf({ name, pool, poolName = pool }: Limit): string {
  return poolName ? `${poolName} ${name}` : name;
}

function codexWindow(which: string, usedPercent: unknown, minutes: number | undefined, resetsAt?: number): Limit[] {
  const used = number(usedPercent);
  // A plan with one window sends the other as zeros.
  if (!used && !minutes && !resetsAt) return [];
  return [{ name: minutes ? windowName(minutes) : which, left: share(100 - (used ?? Number.NaN)), resetsAt }];
}

/** By length, since plans differ in which window comes first. */
function windowName(minutes: number): string {
  if (minutes < 60) return `${Math.round(minutes)}m`;
  if (minutes < DAY_MINUTES) return `${Math.round(minutes / 60)}h`;
  const days = Math.round(minutes / DAY_MINUTES);
  return days === 7 ? "wk" : `${days}d`;
}

export function copilotReply(reply: unknown): PlanUsage {
  const { quota_snapshots, quota_reset_date, copilot_plan, token_based_billing } = fields(reply);
  const premium = token_based_billing === true ? "credits" : "premium";
  const names = { premium_interactions: premium, chat: "chat", completions: "completions" };
  const limits = Object.entries(names).flatMap(([key, name]) => {
    const snapshot = fields(quota_snapshots)[key];
    if (!isRecord(snapshot)) return [];
    const quota = snapshot.unlimited === true ? -1 : number(snapshot.entitlement);
    const remaining = number(snapshot.quota_remaining) ?? number(snapshot.remaining);
    return copilotQuota(name, quota, number(snapshot.percent_remaining), time(quota_reset_date), remaining);
  });
  return { limits, plan: word(copilot_plan) };
}

/** Headers do not say whether the plan counts requests or credits, so the name comes from what is `known`. */
export function copilotHeaders(headers: Headers, known: Limit[]): Limit[] {
  const premium = known.some(({ name }) => name === "credits") ? "credits" : "premium";
  const header = (name: string): string | undefined => headers[`x-quota-snapshot-${name}`];
  const sent = { [premium]: header("premium_models") ?? header("premium_interactions"), chat: header("chat") };
  return Object.entries(sent).flatMap(([name, text]) => {
    const { ent, rem, rst } = Object.fromEntries(new URLSearchParams(text));
    return ent || rem ? copilotQuota(name, number(ent), number(rem), time(rst)) : [];
  });
}

function copilotQuota(name: string, quota?: number, percent?: number, resetsAt?: number, given?: number): Limit[] {
  if (quota !== undefined && quota < 0) return [{ name, unlimited: true }];
  // Not part of the plan, which is not the same as used up.
  if (quota === 0) return [];
  const left = share(percent ?? (100 * (given ?? Number.NaN)) / (quota ?? Number.NaN));
  const remaining = given ?? (quota && left !== undefined ? Math.round((quota * left) / 100) : undefined);
  return [{ name, left, quota, remaining: remaining && Math.max(0, remaining), resetsAt }];
}

export function anthropicHeaders(headers: Headers): Limit[] {
  return Object.entries({ "5h": "5h", "7d": "wk" }).flatMap(([key, name]) => {
    const header = (part: string): unknown => headers[`anthropic-ratelimit-unified-${key}-${part}`];
    const used = header("status") === "rejected" ? 1 : number(header("utilization"));
    return used === undefined ? [] : [{ name, left: share(100 - used * 100), resetsAt: time(header("reset")) }];
  });
}

function fields(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

/** Not `Number` alone, which reads null and empty text as 0. */
function number(value: unknown): number | undefined {
  const read = typeof value === "string" && value.trim() ? Number(value) : value;
  return typeof read === "number" && Number.isFinite(read) ? read : undefined;
}

function share(percent: number): number | undefined {
  return Number.isNaN(percent) ? undefined : Math.min(100, Math.max(0, percent));
}

/** From epoch seconds or an ISO date. */
function time(value: unknown): number | undefined {
  const seconds = number(value);
  const ms = new Date(seconds === undefined ? (word(value) ?? "") : seconds * 1000).getTime();
  return ms > 0 ? ms : undefined;
}

function word(value: unknown): string | undefined {
  return (typeof value === "string" && oneLine(value, 40)) || undefined;
}
