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

function draw(text: string, details: unknown, theme: Theme, expanded: boolean, padding = 0): Component {
  const { jobId, root } = (details ?? {}) as Partial<Outcome>;
  const pen = { theme, root, commands: COMMANDS };
  if (jobId) return drawReport(`In the background as ${jobId} (/ps)`, pen, { expanded, padding });
  const rows = /^`{3,}diff$/m.test(text) ? DIFF_ROWS : undefined;
  return drawReview(text, pen, expanded, padding) ?? drawReport(text, pen, { expanded, padding, rows, titled: true });
}

export const renderers: Pick<ToolDefinition<typeof parameters>, "renderCall" | "renderResult"> = {
  ...toolRenderers<Request>("swarm", (it) => [it.action, it.target, ...[it.findings, it.lanes].flat()], {}),
  renderResult: ({ content, details }, { expanded }, theme) => draw(textIn(content), details, theme, expanded),
};

export const renderMessage: MessageRenderer = ({ content, details }, { expanded, outputPad }, theme) =>
  draw(textIn(content), details, theme, expanded, outputPad);
