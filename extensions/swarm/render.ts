// How the tool's calls and the reports look in the terminal. It is imported at start, because pi draws without waiting.
import type { MessageRenderer, Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import { drawReport, textIn } from "../../lib/ui/report-view.ts";
import { toolRenderers } from "../../lib/ui/tool-view.ts";
import { drawReview } from "./review/report-view.ts";
import type { Outcome, parameters, Request } from "./schema.ts";

/** The user asks for a diff in order to read it, so more than a screen of it shows. */
const DIFF_ROWS = 60;
const COMMANDS = /(?<!\S)\/undo\b|(?<!\S)\/swarm\b(?: (?:review|prove|fix|diff|merge|clean|undismiss)\b(?: \d+)*)?/g;

type Content = Parameters<typeof textIn>[0];

/** A result that has no sections, as in an older conversation, is drawn as the Markdown that it is. */
function draw(content: Content, details: unknown, theme: Theme, expanded: boolean, padding = 0): Component {
  const { jobId, root, sections, hasDiff } = (details ?? {}) as Partial<Outcome>;
  const pen = { theme, root, commands: COMMANDS };
  if (jobId) return drawReport(`In the background as ${jobId} (/ps)`, pen, { expanded, padding });
  const rows = hasDiff ? DIFF_ROWS : undefined;
  if (!sections) return drawReport(textIn(content), pen, { expanded, padding, rows, titled: true });
  // The gate adds its notes on a call as further parts of the result.
  const added = typeof content === "string" ? "" : textIn(content.slice(1));
  const notes = added ? [...sections.notes, { kind: "notice" as const, text: added }] : sections.notes;
  return drawReview({ ...sections, notes }, pen, expanded, padding);
}

export const renderers: Pick<ToolDefinition<typeof parameters>, "renderCall" | "renderResult"> = {
  ...toolRenderers<Request>("swarm", (it) => [it.action, it.target, ...[it.findings, it.lanes].flat()], {}),
  renderResult: ({ content, details }, { expanded }, theme) => draw(content, details, theme, expanded),
};

export const renderMessage: MessageRenderer = ({ content, details }, { expanded, outputPad }, theme) =>
  draw(content, details, theme, expanded, outputPad);
