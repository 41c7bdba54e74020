// `/drydock`: one screen in the terminal, and the full listing for `/drydock features` and everywhere else.

import { homedir } from "node:os";
import { sep } from "node:path";
import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import { PI_ROWS } from "../../lib/ui/rows.ts";
import { describeNeed, type Facts, gatherFacts, type Section } from "./facts.ts";
import { commandsOf, type Job } from "./jobs.ts";

type Paint = Pick<Theme, "fg" | "bold">;

export interface Page {
  paint: Paint;
  width: number;
  height: number;
}

const PLAIN: Page = { paint: { fg: (_colour, text) => text, bold: (text) => text }, width: Infinity, height: Infinity };
const TITLE_WIDTH = 12;
const COMMAND_WIDTH = 21;
const MAX_ITEM = 1000;

export async function showOverview(dock: Dock, ctx: ExtensionContext, full: boolean): Promise<void> {
  const facts = await gatherFacts(dock);
  if (dock.closing.aborted) return;
  if (ctx.mode !== "tui") return say(ctx, listing(facts, PLAIN).join("\n"));
  const { columns = 80, rows = 24 } = process.stdout;
  const page = { paint: ctx.ui.theme, width: Math.max(20, columns - 2), height: rows - PI_ROWS };
  // Not `say`, which would strip the colours. Outside text is stripped row by row.
  ctx.ui.notify((full ? listing(facts, page) : screen(facts, page)).join("\n"), "info");
}

/** Gives up detail until it fits, so that what needs attention never scrolls out of sight. */
export function screen(facts: Facts, page: Page): string[] {
  const { paint, width, height } = page;
  const head = [...header(facts, page), ...attention(facts, page)];
  const examples = facts.jobs.flatMap((job) => exampleRows(job, page));
  const jobs = facts.jobs.flatMap((job) => [...exampleRows(job, page), ...otherCommands(job, page)]);
  const notes = [
    ...facts.unchecked,
    facts.optional.length > 0 ? `Optional, not set up: ${facts.optional.map(({ what }) => what).join("; ")}` : "",
    facts.off.length > 0 ? offNote(facts) : "",
    facts.windowsLimits.length > 0 ? "Some features are limited on Windows." : "",
  ].flatMap((note) => (note ? truncateToWidth(paint.fg("muted", oneLine(note, MAX_ITEM)), width, "…") : []));
  const next = nextSteps(page);
  const layouts = [
    [...head, "", ...jobs, "", ...notes, ...next],
    [...head, ...jobs, ...notes, ...next],
    [...head, "", ...examples, "", ...notes, ...next],
    [...head, ...examples, ...notes, ...next],
    [...head, ...examples, ...next],
    [...head, ...next],
  ];
  const rest = hang("", paint.fg("warning", "More needs attention: /drydock features shows all of it."), page);
  return layouts.find((it) => it.length <= height) ?? [...head.slice(0, Math.max(3, height - rest.length)), ...rest];
}

export function listing(facts: Facts, page: Page): string[] {
  const { paint } = page;
  const width = Math.max(...facts.jobs.flatMap(({ features }) => features.map(({ name }) => name.length)));
  const muted = (text: string): string[] => hang("", paint.fg("muted", text), page);
  const alarms = attention(facts, page);
  // A terminal shows the end of a long text, and everything else its start.
  const [above, below] = page.height === Infinity ? [alarms, []] : [[], alarms];
  return [
    ...header(facts, page),
    ...above,
    ...facts.jobs.flatMap((job) => [
      "",
      ...exampleRows(job, page),
      ...job.features.flatMap(({ name, summary }) =>
        hang(paint.fg("text", `  ${name.padEnd(width)} `), paint.fg("muted", summary), page, width + 3),
      ),
    ]),
    "",
    ...(facts.off.length > 0 ? muted(offNote(facts)) : []),
    ...[
      { heading: "On Windows (WSL has none of these limits)", items: facts.windowsLimits },
      { heading: "Optional, not set up", items: facts.optional.map(describeNeed) },
      { heading: "Not checked", items: facts.unchecked },
    ].flatMap((it) => section(it, "muted", page)),
    ...facts.attention.flatMap((it) => (it.saysNone && it.items.length === 0 ? muted(`${it.heading}: none`) : [])),
    ...below,
    ...hang("", `${paint.fg("accent", "/drydock setup")} ${paint.fg("muted", "chooses guards and a model")}`, page),
  ];
}

function header({ versions, data }: Facts, page: Page): string[] {
  const { paint } = page;
  const rest = paint.fg("muted", `${versions}. Data: ${oneLine(data, MAX_ITEM)}`);
  return hang("", `${paint.bold(paint.fg("text", "pi-drydock"))} ${rest}`, page);
}

function attention(facts: Facts, page: Page): string[] {
  const rows = facts.attention.flatMap((it) => section(it, "warning", page));
  if (rows.length > 0) return rows;
  return hang(
    "",
    page.paint.fg("success", `Nothing ${facts.unchecked.length > 0 ? "found that " : ""}needs attention.`),
    page,
  );
}

function section({ heading, items }: Section, colour: "warning" | "muted", page: Page): string[] {
  if (items.length === 0) return [];
  const { paint } = page;
  const row = (item: string): string[] => {
    const text = page === PLAIN ? item : ` ${item}`.replaceAll(` ${homedir()}${sep}`, ` ~${sep}`);
    return hang("  ", paint.fg(colour === "warning" ? "text" : colour, oneLine(text, MAX_ITEM)), page, 2);
  };
  return [...hang("", paint.bold(paint.fg(colour, `${heading}:`)), page), ...items.flatMap(row)];
}

function exampleRows({ title, example }: Job, page: Page): string[] {
  const { paint } = page;
  const lead = paint.bold(paint.fg("text", example ? title.padEnd(TITLE_WIDTH) : title));
  if (!example) return [lead];
  const text = paint.fg("accent", example.command.padEnd(COMMAND_WIDTH)) + paint.fg("text", example.does);
  return hang(lead, text, page, TITLE_WIDTH);
}

/** As many of the job's other commands as fit on one row. */
function otherCommands(job: Job, { paint, width }: Page): string[] {
  const shown = ["/drydock", job.example?.command.split(" ")[0]];
  const others = commandsOf(job).filter((command) => !shown.includes(command));
  if (others.length === 0) return [];
  const row = `${" ".repeat(TITLE_WIDTH)}also ${others.join(" ")}`;
  return [paint.fg("muted", row.length <= width ? row : `${row.slice(0, width - 1).replace(/ \S*$/, "")} …`)];
}

function offNote({ off }: Facts): string {
  return `Features off (see \`pi config\`): ${off.join(", ")}`;
}

function nextSteps(page: Page): string[] {
  const step = (command: string, does: string): string =>
    `${page.paint.fg("accent", command)} ${page.paint.fg("muted", does)}`;
  const steps = [step("/drydock setup", "chooses guards and a model."), step("/drydock features", "lists everything.")];
  return hang("", steps.join(" "), page);
}

/** Wraps `text` beside `lead`, which is `indent` columns wide. */
function hang(lead: string, text: string, { width }: Page, indent = 0): string[] {
  const lines = width === Infinity ? [text] : wrapTextWithAnsi(text, width - indent);
  return lines.map((line, index) => (index === 0 ? lead : " ".repeat(indent)) + line);
}
