// What the scripted model answers during /ship. It goes by the request alone, so a journey can be cut anywhere.
import { call, type ModelRequest, type Reply, type Script } from "../scripted/model.ts";
import { roleOf, verdicts } from "../scripted/roles.ts";
import { CRITERIA } from "./journey-sample.ts";

export const FILE = "src/cart.js";
const PAGE = "/?code=SAVE10";
const DEBUG = '  console.log("code", code);\n';
const [UNROUNDED, ROUNDED] = ["sum * 0.9 :", "Math.round(sum * 0.9) :"];

/** With `flawed` it has a defect for the review to find, and a line that CI refuses. */
export function cart(flawed: boolean): string {
  return `export function total(items, code) {
  const sum = items.reduce((all, item) => all + item.cents * item.count, 0);
${flawed ? DEBUG : ""}  return code === "SAVE10" ? ${flawed ? UNROUNDED : ROUNDED} sum;
}
`;
}

const TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "./src/cart.js";

test("SAVE10", () => assert.equal(total([{ cents: 500, count: 1 }], "SAVE10"), 450));
test("an unknown code", () => assert.equal(total([{ cents: 500, count: 1 }], "NOPE"), 500));
`;

export const FINDING = {
  file: FILE,
  line: 4,
  severity: "high",
  title: "A discount can give fractions of a cent",
  scenario: "10% off 999 cents is 899.1, against AGENTS.md.",
};

/** What /ship can ask of the conversation's model, by the words that tell them apart. */
const TASKS = {
  ci: /^CI failed on the pushed commit/m,
  test: /^The project's tests fail/m,
  verify: /finds these criteria unmet/,
  commit: /^git refused the commit/m,
  errors: /^The browser reports errors/m,
  crash: /^The dev server crashes/m,
  pages: /^These are the pages that you named/m,
  look: /^The app is running/m,
  build: /Meet every acceptance criterion/,
};

export type Job = keyof typeof TASKS | "finder" | "judge" | "prover" | "fixer" | "rater" | "message" | "auto" | "other";

/** What a request is for, and how often the model has answered since it was given that job. */
export function jobOf(request: ModelRequest): { job: Job; step: number } {
  const { system, messages, turn } = request;
  if (system.startsWith("You write the git commit message")) return { job: "message", step: 0 };
  if (system.startsWith("You decide whether a coding agent")) return { job: "auto", step: 0 };
  if (system.startsWith("You check code against acceptance criteria")) return { job: "rater", step: turn };
  const role = roleOf(request);
  if (role !== "main") return { job: role, step: turn };
  let step = 0;
  for (const { role, text } of messages.toReversed()) {
    const job = role === "user" && Object.entries(TASKS).find(([, words]) => words.test(text))?.[0];
    if (job) return { job: job as Job, step };
    if (role === "assistant") step++;
  }
  return { job: "other", step };
}

const PROOF = `import assert from "node:assert/strict";
import { total } from "./${FILE}";
const cents = total([{ cents: 999, count: 1 }], "SAVE10");
assert.ok(Number.isInteger(cents), \`expected whole cents, got \${cents}\`);
`;

const edit = (oldText: string, newText: string): Reply => call("edit", { path: FILE, edits: [{ oldText, newText }] });

export function journeyScript(flawed: boolean): Script {
  return (request) => {
    const { job, step } = jobOf(request);
    return replies(job, request, flawed)[step] ?? "Done.";
  };
}

function replies(job: Job, request: ModelRequest, flawed: boolean): (Reply | string)[] {
  switch (job) {
    case "build": {
      const steps = CRITERIA.map((text) => ({ text, done: true }));
      const reason = request.raw.includes("URL paths that show your change") ? `Pages: ${PAGE}` : undefined;
      return [
        call("write", { path: FILE, content: cart(flawed) }),
        call("write", { path: "discount.test.js", content: TESTS }),
        ...(request.tools.includes("update_goal") ? [call("update_goal", { status: "complete", steps, reason })] : []),
      ];
    }
    case "look":
      return [call("probe", { action: "snap", route: PAGE }), "The cart shows the discount."];
    case "pages":
      return ["The cart shows the discount."];
    case "finder": {
      const sees = /^\d+ \+.*\? sum \* 0\.9 :/m.test(request.first);
      return [call("submit", { findings: sees ? [FINDING] : [] })];
    }
    case "judge":
      return [verdicts(request, () => ({ reason: "Nothing rounds the product." }))];
    case "prover":
      return [call("write", { path: "proof.mjs", content: PROOF }), call("submit", { command: "node proof.mjs" })];
    case "fixer":
      return [edit(UNROUNDED, ROUNDED), call("submit", { status: "done", summary: "The total is rounded." })];
    case "rater": {
      const ratings = CRITERIA.map((criterion, at) => {
        return { criterion, rating: "covered", evidence: [{ file: "discount.test.js", line: 5 + at }], note: "" };
      });
      return [call("submit", { ratings })];
    }
    case "message":
      return [request.first.includes(`-${DEBUG}`) ? "Remove a debug line" : "Add discount codes"];
    case "ci":
      return request.messages.some(({ text }) => text.includes("console.log is not allowed")) ? [edit(DEBUG, "")] : [];
    case "auto":
      return ['{"decision":"allow"}'];
    default:
      return [];
  }
}
