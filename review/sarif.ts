// A result as SARIF 2.1.0, within what GitHub's code scanning reads.
import { certaintyOf, proofText } from "../extensions/swarm/review/finding-text.ts";
import type { Finding } from "../extensions/swarm/review/findings.ts";
import { openFindings } from "../extensions/swarm/review/report.ts";
import type { Angle } from "../extensions/swarm/schema.ts";
import { oneLine, stripControls } from "../lib/base/text.ts";
import { manifest } from "../lib/host/package.ts";
import type { Result } from "./result.ts";

/** GitHub shows no more. Findings come worst first. */
const MAX_RESULTS = 5000;
const LEVELS = { critical: "error", high: "error", medium: "warning", low: "note" };
const RULES: Record<Angle, string> = {
  correctness: "The changed code does the wrong thing",
  "removed-behavior": "The change drops behaviour that is still needed",
  "cross-file": "The change breaks code in another file",
  conventions: "The change breaks a rule of the project",
  efficiency: "The change does needless work",
  reuse: "The change repeats code that exists",
  simplification: "The change can be simpler",
  altitude: "The change solves the problem in the wrong place",
};
const HELP = "A model found this. The message gives a scenario in which it shows, and says how certain it is.";

export function sarifOf({ report, error }: Result): object {
  const rules = Object.entries(RULES).map(([id, text]) => ({
    id,
    shortDescription: { text },
    fullDescription: { text: `${text}.` },
    help: { text: HELP },
  }));
  const notes = [
    ...(error ? [{ level: "error", text: error }] : []),
    ...(report?.warnings ?? []).map((text) => ({ level: "warning", text })),
    ...(report?.dropped ?? []).map(({ severity, title, file }) => ({
      level: "warning",
      text: `Not judged, as no one file fits ${file}: [${severity}] ${title}`,
    })),
  ];
  const toolExecutionNotifications = notes.map(({ level, text }) => ({ level, message: messageWith(text) }));
  const results = report ? openFindings(report).slice(0, MAX_RESULTS).map(resultOf) : [];
  const run = {
    tool: { driver: { name: "pi-drydock-review", version: manifest.version, rules } },
    invocations: [{ executionSuccessful: !error, toolExecutionNotifications }],
    // In SARIF an empty list says that nothing was found, and a missing one that the tool could not tell.
    ...(error && results.length === 0 ? {} : { results }),
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}

/** It has no fingerprint: `upload-sarif` computes the only one that GitHub reads. */
function resultOf(finding: Finding): object {
  const { file, line, severity, title, scenario, angles, verdict, proof, proven = false } = finding;
  const uri = file.toWellFormed().split("/").map(encodeURIComponent).join("/");
  const paragraphs = [
    `${oneLine(title, 500)} (${severity}, ${certaintyOf(finding)})`,
    scenario,
    proof && proofText(proof),
  ];
  return {
    ruleId: angles[0] ?? "correctness",
    level: LEVELS[severity],
    message: messageWith(paragraphs.filter(Boolean).join("\n\n")),
    // Line 0 stands for the whole file, and SARIF counts from 1.
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: Math.max(1, line) } } }],
    properties: { severity, verdict, proven },
  };
}

/** In a message `[text](target)` is a link, and `{0}` a placeholder. */
function messageWith(text: string): { text: string } {
  return {
    text: stripControls(text)
      .replaceAll("](", "\\](")
      .replace(/\{\d+\}/g, "{$&}"),
  };
}
