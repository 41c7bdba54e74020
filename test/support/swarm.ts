// Scripts for the swarm's lanes.
import { readFileSync } from "node:fs";
import { angleOf, call, roleOf, verdicts } from "./world.ts";

export const SOURCE = { "src/a.js": "const a = 1;\nconst b = 2;\nconst c = 3;\n" };
export const EDITED = { "src/a.js": "const a = 1;\nconst b = 20;\nconst c = 3;\n" };
export const DIRTY = { committed: SOURCE, changed: EDITED };

export function finding(title, more = {}) {
  return { file: "src/a.js", line: 2, severity: "high", title, scenario: `Seen when ${title}.`, ...more };
}

/**
 * `byAngle` gives each angle's findings, and a finder with all angles reports them all. `rulings` maps a word of a
 * candidate's title to its verdict. A proof lane finds no proof.
 */
export function reviewers(byAngle = {}, rulings = {}) {
  return (request) => {
    if (roleOf(request) === "main") return "ok";
    if (roleOf(request) === "prover") return call("submit", { command: "" });
    if (roleOf(request) === "finder") {
      const angle = angleOf(request);
      return call("submit", { findings: angle ? (byAngle[angle] ?? []) : Object.values(byAngle).flat() });
    }
    return verdicts(request, ({ title }) => {
      const word = Object.keys(rulings).find((key) => title.includes(key));
      return { verdict: rulings[word] ?? "CONFIRMED" };
    });
  };
}

/** A review whose one finder reports these. */
export const finds = (...findings) => reviewers({ correctness: findings });
export const savedReport = (world, runId) =>
  JSON.parse(readFileSync(world.data("swarm", runId, "report.json"), "utf8"));

export const write = (path, content) => call("write", { path, content });

/** `steps` maps an item's title to its lane's replies. After them the lane submits `done`. */
export function fixers(steps) {
  return (request) => {
    if (roleOf(request) === "main") return "ok";
    const step = steps[request.first.split("\n")[1]]?.[request.turn];
    return (typeof step === "function" ? step(request) : step) ?? call("submit", { status: "done", summary: "Fixed." });
  };
}

export const fixItems = (...titles) => ({ action: "fix", items: titles.map((title) => ({ title, task: "Do it." })) });
export const asked = (world, role) => world.requests.filter((request) => roleOf(request) === role);
