// A result as Markdown for a job's summary, in which no outside text is a link, a picture or a mention.
import { certaintyOf, placeOf } from "../extensions/swarm/review/finding-text.ts";
import { openFindings } from "../extensions/swarm/review/report.ts";
import { fenced, oneLine } from "../lib/base/text.ts";
import { inertMarkdown } from "../lib/domain/github/inert.ts";
import type { Result } from "./result.ts";

/** GitHub drops a summary of more than 1 MiB. A fence may be as long as its text, and comes twice. */
const MAX_BYTES = { findings: 200_000, report: 250_000 };

export function summaryOf({ report, text, error }: Result): string {
  const line = (outside: string, max: number): string => inertMarkdown(oneLine(outside, max));
  const [headline = ""] = text.replace(/^#+ /, "").split("\n", 1);
  let room = MAX_BYTES.findings;
  const findings = (report ? openFindings(report) : [])
    .map((finding) => {
      const { severity, title, scenario, file } = finding;
      const place = placeOf({ file: oneLine(file, 500), line: finding.line });
      return `- **${severity}** · ${line(title, 500)} · ${place} · ${certaintyOf(finding)}\n\n  ${line(scenario, 1500)}`;
    })
    .filter((item) => {
      room -= Buffer.byteLength(item);
      return room >= 0;
    });
  const shown = Buffer.from(text).subarray(0, MAX_BYTES.report).toString();
  const blocks = [
    "## pi-drydock review",
    text && line(headline, 1000),
    error && `**Failed:** ${line(error, 2000)}`,
    ...findings,
    text.includes("\n") && `<details><summary>The report</summary>\n\n${fenced(shown, "text")}\n\n</details>`,
    (room < 0 || Buffer.byteLength(text) > MAX_BYTES.report) &&
      "This summary was cut. The step's log has the whole report.",
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
