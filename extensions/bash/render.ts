// How calls and job results look in the terminal. The terminal UI loads it at start, because pi draws without waiting.
import {
  createBashToolDefinition,
  keyHint,
  type MessageRenderer,
  type ToolDefinition,
  truncateToVisualLines,
} from "@earendil-works/pi-coding-agent";
import { type Component, Container, Text, truncateToWidth } from "@earendil-works/pi-tui";
import type { Details, JobDetails, parameters } from "./schema.ts";

const PREVIEW_ROWS = 5;

type Renderers = Required<Pick<ToolDefinition<typeof parameters, Details>, "renderCall" | "renderResult">>;

const builtIn = createBashToolDefinition("") as unknown as Renderers;

/** pi's own display, which shrinks to one row once the call has become a job. */
export const renderers: Renderers = {
  renderCall(args, theme, context): Component {
    const full = builtIn.renderCall(args, theme, { ...context, lastComponent: undefined });
    // The result is drawn after the call, so what it leaves in `state` is read as late as possible.
    const render = (width: number): string[] => {
      const { job } = context.state;
      if (job && !context.expanded) return [truncateToWidth(job, width, "…")];
      const where = args.working_dir ? [theme.fg("muted", `in ${JSON.stringify(args.working_dir)}`)] : [];
      return [...full.render(width), ...where.map((line) => truncateToWidth(line, width, "…"))];
    };
    return { render, invalidate: () => full.invalidate() };
  },
  renderResult(result, options, theme, context): Component {
    const { jobId, title } = result.details ?? {};
    // pi records no duration for a call that never ran, and would show how long its question was open.
    if (!options.isPartial && context.isError && context.durationMs === undefined) context.state.startedAt = undefined;
    const shown = builtIn.renderResult(result, options, theme, { ...context, lastComponent: undefined });
    if (!jobId) return shown;
    context.state.job = `${theme.fg("muted", `${jobId} started ·`)} ${theme.fg("toolTitle", `${title}`)}`;
    return options.expanded ? shown : new Container();
  },
};

export const renderJobResult: MessageRenderer<JobDetails> = ({ details }, { expanded, outputPad }, theme) => {
  if (!details) return undefined;
  const head = new Text(theme.fg(details.failed ? "error" : "success", details.headline), outputPad, 0);
  const output = details.output.replace(/^.+$/gm, (line) => theme.fg("toolOutput", line));
  const rows = expanded ? Number.POSITIVE_INFINITY : PREVIEW_ROWS;
  let drawn: { width: number; lines: string[] } | undefined;
  const render = (width: number): string[] => {
    if (drawn?.width !== width) {
      const { visualLines, skippedCount } = truncateToVisualLines(output, rows, width, outputPad);
      const hint = `${theme.fg("muted", `... (${skippedCount} earlier lines,`)} ${keyHint("app.tools.expand", "to expand")}${theme.fg("muted", ")")}`;
      const cut = skippedCount > 0 ? [truncateToWidth(`${" ".repeat(outputPad)}${hint}`, width, "…")] : [];
      drawn = { width, lines: [...head.render(width), ...cut, ...visualLines] };
    }
    return drawn.lines;
  };
  return { render, invalidate() {} };
};
