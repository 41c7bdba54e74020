import { codeSpan, compactNumber, count, duration, oneLine } from "../lib/base/text.ts";
import { dollars } from "../lib/work/models/spend.ts";
import type { Arm, Figure, Report } from "./report.ts";

const MAX_LISTED = 10;
const COLUMNS = 80;

/** With `notes` it is the saved form: every list in full, and what each case lost points for. */
export function renderReport(report: Report, { notes = false } = {}): string {
  const { suite, model, scored, cases, repeats, total, judge, stopped, errors, notRun, results } = report;
  const list = (title: string, lines: string[]): string[] => {
    const shown = notes ? lines : lines.slice(0, MAX_LISTED);
    if (shown.length < lines.length) shown.push(`and ${lines.length - shown.length} more in report.md`);
    return lines.length > 0 ? [`## ${title}`, shown.map((line) => `- ${line}`).join("\n")] : [];
  };
  const line = (name: string, part: string, repeat: number, text = ""): string =>
    `${codeSpan(name)}, ${part}${repeats > 1 ? `, repeat ${repeat}` : ""}: ${codeSpan(oneLine(text, 600))}`;
  const cached = total.cacheRead > 0 ? ` (and ${total.cacheRead.toLocaleString("en-US")} read from cache)` : "";
  const blocks = [
    `# ${suite} on ${model}`,
    `${scored} of ${count(cases, "case")} scored, ${count(repeats, "repeat")}. In all: ${count(total.tokens, "token")}${cached}, ${dollars(total.cost)}, ${duration(total.seconds * 1000)} summed over trials.`,
    judge &&
      `Findings were matched by meaning, by the judge ${judge.model}. It took ${count(judge.tokens, "token")} and ${dollars(judge.cost)} of that, which no arm's figures include.`,
    cases === 0 && "**Nothing was run:** every task needs a container image.",
    scored < cases &&
      `**Incomplete:** ${stopped ?? `${count(errors.length, "trial")} failed`}. Run it again${report.stoppedBy === "budget" ? " with a larger --budget" : ""} to go on.`,
    scored > 0 && repeats > 1 && "Figures are for one repeat: the mean ± the standard deviation between repeats.",
    ...report.tables.flatMap(({ title, arms }) => [`## ${title}`, ...scoreTables(arms), table(arms, costs)]),
    ...list(
      "Failed, and not scored",
      errors.map((it) => line(it.case, it.step, it.repeat, it.error)),
    ),
    ...list(
      "Not run",
      notRun.map(({ name, why }) => `${codeSpan(name)}: ${why}`),
    ),
    ...list(
      "Where points were lost",
      results.flatMap((it) => (notes && it.note ? [line(it.case, it.arm, it.repeat, it.note)] : [])),
    ),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

type Cells = [heading: string, text: string][];

/** Rates beside counts, or above them where a terminal would wrap the lines. */
function scoreTables(arms: Arm[]): string[] {
  const cells = (figures: Record<string, Figure>, format: (value: number) => string): Cells =>
    Object.entries(figures).map(([name, figure]) => [name, shown(figure, format)]);
  const rates = (arm: Arm): Cells => cells(arm.rates, (it) => `${+(it * 100).toFixed(1)}%`);
  const counts = (arm: Arm): Cells => cells(arm.counts, (it) => `${+it.toFixed(1)}`);
  const both = table(arms, (arm) => [...rates(arm), ...counts(arm)]);
  return both.indexOf("\n") <= COLUMNS ? [both] : [table(arms, rates), table(arms, counts)];
}

function costs({ tokens, cost, seconds }: Arm): Cells {
  return [
    ["tokens", shown(tokens, (it) => compactNumber(Math.round(it)))],
    ["cost", shown(cost, dollars)],
    ["time", shown(seconds, (it) => (it < 10 ? `${it.toFixed(1)}s` : duration(it * 1000)))],
  ];
}

function shown({ mean, sd }: Figure, format: (value: number) => string): string {
  if (mean === null) return "n/a";
  return sd === null ? format(mean) : `${format(mean)} ± ${format(sd)}`;
}

function table(arms: Arm[], cellsOf: (arm: Arm) => Cells): string {
  const cells = arms.map((arm): Cells => [["", arm.arm], ...cellsOf(arm)]);
  const head = (cells[0] ?? []).map(([heading]) => heading);
  const body = cells.map((row) => row.map(([, text]) => text));
  const widths = head.map((_, at) => Math.max(...[head, ...body].map((row) => row[at]?.length ?? 0)));
  return [head, widths.map((width) => "-".repeat(width)), ...body]
    .map((row) => `| ${row.map((text, at) => text.padEnd(widths[at] ?? 0)).join(" | ")} |`)
    .join("\n");
}
