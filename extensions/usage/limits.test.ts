import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { Value } from "typebox/value";
import { recordResponseLimits } from "./cache.ts";
import {
  anthropicHeaders,
  codexEvent,
  codexHeaders,
  codexReply,
  copilotHeaders,
  copilotReply,
  labelOf,
  limitSchema,
} from "./limits.ts";
import { githubApi } from "./providers.ts";
import { footerForms, reportLines } from "./report.ts";

const footer = (limits, now = 0) => footerForms({ name: "X", entry: { limits } }, now)[0];
const copilot = (snapshot, more) => copilotReply({ quota_snapshots: { premium_interactions: snapshot }, ...more });

test("a missing, empty or outdated figure is unknown, and only a spent limit is 0%", () => {
  const window = (used_percent) =>
    codexReply({ rate_limit: { primary_window: { used_percent, limit_window_seconds: 18_000, reset_at: 9 } } }, 0);
  for (const used of [undefined, null, "", "n/a", []]) assert.equal(footer(window(used).limits), "x quota unknown");
  assert.deepEqual(
    [footer(window(0).limits), footer(window(104).limits)],
    ["x 100% of 5-hour quota left", "x 0% of 5-hour quota left"],
  );
  assert.equal(footer(window(100).limits, 10_000), "x quota unknown");
  assert.equal(footer(copilot({ entitlement: 0, percent_remaining: 0 }).limits), "x quota unknown");
  assert.equal(footer(copilot({ entitlement: 50, percent_remaining: null }).limits), "x quota unknown");
  assert.deepEqual(codexHeaders({ "x-codex-secondary-used-percent": "0", "x-codex-secondary-reset-at": "" }), []);
  assert.equal(
    footer(anthropicHeaders({ "anthropic-ratelimit-unified-5h-status": "rejected" })),
    "x 0% of 5-hour quota left",
  );
});

test("Copilot's headers give a percentage, and keep the name that the plan uses", () => {
  const { limits } = copilot({ entitlement: 200, quota_remaining: 50 }, { token_based_billing: true });
  assert.equal(footer(limits), "x 25% of credits quota left");
  const headers = { "x-quota-snapshot-premium_models": "ent=200&rem=10&rst=2030-01-01T00%3A00%3A00Z" };
  assert.deepEqual(copilotHeaders(headers, limits), [
    { name: "credits", left: 10, quota: 200, remaining: 20, resetsAt: Date.UTC(2030, 0) },
  ]);
  assert.equal(footer(copilotHeaders({ "x-quota-snapshot-chat": "ent=-1&rem=0" }, [])), "x quota unlimited");
});

test("an enterprise login is asked at its own domain", () => {
  const hosts = [undefined, "corp.example", "https://corp.example/"].map((domain) => githubApi(domain));
  assert.deepEqual(hosts, ["https://api.github.com", "https://api.corp.example", "https://api.corp.example"]);
});

test("whatever the fields hold, the limits can be cached and shown", async () => {
  const any = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.double(), fc.integer(), fc.constant(undefined));
  const property = fc.property(any, any, any, any, (a, b, c, d) => {
    const primary_window = { used_percent: a, limit_window_seconds: b, reset_at: c, reset_after_seconds: d };
    const limits = [
      ...codexReply({ rate_limit: { primary_window, secondary_window: a } }, 0).limits,
      ...copilot({ entitlement: a, remaining: b, percent_remaining: c }, { quota_reset_date: d }).limits,
    ];
    for (const limit of JSON.parse(JSON.stringify(limits))) assert.ok(Value.Check(limitSchema, limit));
    assert.doesNotMatch(reportLines([{ name: "X", entry: { limits } }], [], 0).join(), /NaN|Invalid|undefined|-\d+%/);
  });
  await fc.assert(property, { seed: 8, numRuns: 500 });
});

test("each of Codex's quotas keeps its own name, whichever way its figures come", () => {
  const window = (used_percent) => ({ used_percent, limit_window_seconds: 18_000, window_minutes: 300 });
  const spark = { limit_name: "Spark", metered_feature: "codex_fox", rate_limit: { primary_window: window(1) } };
  const entry = codexReply({ rate_limit: { primary_window: window(10) }, additional_rate_limits: [spark] }, 0);
  const shown = () => reportLines([{ name: "Codex", entry }], [], 0).slice(1, -3);
  assert.deepEqual(shown(), ["  5-hour        90% left", "  Spark 5-hour  99% left"]);
  const event = { type: "codex.rate_limits", metered_limit_name: "codex_fox", rate_limits: { primary: window(80) } };
  recordResponseLimits(entry, codexEvent(event), 0);
  assert.deepEqual(shown(), ["  5-hour        90% left", "  Spark 5-hour  20% left"]);
  const headers = { "x-codex-fox-primary-used-percent": "95", "x-codex-fox-primary-window-minutes": "300" };
  recordResponseLimits(entry, codexHeaders(headers), 0);
  recordResponseLimits(entry, codexEvent({ ...event, metered_limit_name: "codex" }), 0);
  assert.deepEqual(shown(), ["  5-hour        20% left", "  Spark 5-hour  5% left"]);
  const footers = ["other", "spark"].map((model) => footerForms({ name: "Codex", entry }, 0, model)[0]);
  assert.deepEqual(footers, ["codex 20% of 5-hour quota left", "codex 5% of Spark 5-hour quota left"]);
});

test("a model's quota stays apart when it comes in the main one's headers, or beside it in an event", () => {
  const window = (used_percent) => ({ used_percent, window_minutes: 300 });
  const family = (id, used) => ({ [`x-${id}-primary-used-percent`]: used, [`x-${id}-primary-window-minutes`]: "300" });
  const entry = { limits: [] };
  const after = (limits) => {
    recordResponseLimits(entry, limits, 0);
    return entry.limits.map((it) => `${labelOf(it)} ${it.left}`);
  };
  const additional_rate_limits = { Spark: { primary: window(20) } };
  const event = { type: "codex.rate_limits", rate_limits: { primary: window(10) }, additional_rate_limits };
  assert.deepEqual(after(codexEvent(event)), ["5h 90", "Spark 5h 80"]);
  const onSpark = { "x-codex-active-limit": "codex_fox", ...family("codex", "70") };
  const both = { ...onSpark, ...family("codex-fox", "70"), "x-codex-fox-limit-name": "Spark" };
  assert.deepEqual(after(codexHeaders(both)), ["5h 90", "Spark 5h 30"]);
  assert.deepEqual(after(codexHeaders({ ...onSpark, ...family("codex", "75") })), ["5h 90", "Spark 5h 25"]);
  const onMain = { "x-codex-active-limit": "premium", ...family("codex", "15") };
  assert.deepEqual(after(codexHeaders(onMain)), ["5h 85", "Spark 5h 25"]);
});
