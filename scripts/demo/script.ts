// What the demo's scripted model answers. Everything else in the demo is the real product.
import { call, type ModelRequest, type Reply } from "../scripted/model.ts";
import { roleOf, verdicts } from "../scripted/roles.ts";

export const FINDINGS = [
  {
    file: "src/stock.js",
    line: 2,
    severity: "critical",
    title: "The stock check is gone",
    scenario: "Reserving 2 mugs with 1 in stock succeeds and leaves -1.",
  },
  {
    file: "src/cart.js",
    line: 3,
    severity: "high",
    title: "The loop skips the first item",
    scenario: "A cart with one item is charged nothing.",
  },
  {
    file: "src/cart.js",
    line: 6,
    severity: "medium",
    title: "A discount can give fractions of a cent",
    scenario: "15% off 999 cents is 849.15, against AGENTS.md.",
  },
];

const VERDICTS = [
  { about: "first item", verdict: "CONFIRMED", reason: "i starts at 1, so items[0] is never added." },
  { about: "stock check", verdict: "CONFIRMED", reason: "Nothing else compares count with the stock." },
  { about: "fractions", verdict: "REFUTED", reason: "Line 6 rounds the result." },
];

const FIXES = [
  {
    title: "Restore the stock check",
    task: "src/stock.js:2: reserve() must throw when count is more than the stock.",
    path: "src/stock.js",
    oldText: "  stock[sku] -= count;",
    newText: '  if (stock[sku] < count) throw new Error("out of stock");\n  stock[sku] -= count;',
  },
  {
    title: "Count the first item",
    task: "src/cart.js:3: the loop must start at 0.",
    path: "src/cart.js",
    oldText: "let i = 1",
    newText: "let i = 0",
  },
];

export function demoScript(request: ModelRequest): Reply {
  switch (roleOf(request)) {
    case "finder":
      return call("submit", { findings: FINDINGS });
    case "judge":
      return verdicts(request, ({ title }) => {
        const { verdict, reason } = VERDICTS.find(({ about }) => title.includes(about)) ?? {};
        return { verdict, reason };
      });
    case "prover":
      return call("submit", { command: "" });
    case "fixer": {
      const { path, oldText, newText } = FIXES.find(({ path }) => request.first.includes(path)) ?? {};
      if (request.turn === 0) return call("edit", { path, edits: [{ oldText, newText }] });
      return call("submit", { status: "done", summary: `Changed ${path}.` });
    }
    case "main":
      if (request.turn > 0) return { text: request.last };
      return call("swarm", { action: "fix", items: FIXES.map(({ title, task }) => ({ title, task })) });
  }
}
