// How runs look in the terminal. It is imported at start, because pi draws without waiting.
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { drawReport, textIn } from "../../lib/ui/report-view.ts";
import type { Parameters } from "./schema.ts";

/** The tags are there for the model. A result is the script's report, and an error is shown as it is. */
export const LOOK = {
  prose: ["workflow-result", "workflow-problems", "workflow-log"],
  tags: ["workflow-error"],
  titled: true,
};

export const renderers: Pick<ToolDefinition<Parameters>, "renderCall" | "renderResult"> = {
  renderCall({ name, script }, theme, { expanded }) {
    const shown = (text: unknown): string => String(text ?? "").replace(/[^\P{Cc}\n]|\p{Cf}/gu, " ");
    const title = theme.fg("toolTitle", theme.bold(`workflow ${shown(name)}`));
    return new Text(expanded && script ? `${title}\n${theme.fg("muted", shown(script))}` : title, 0, 0);
  },
  renderResult({ content, details }, { expanded }, theme, { cwd }) {
    const { jobId } = (details ?? {}) as { jobId?: string };
    const text = jobId ? `In the background as ${jobId} (/ps)` : textIn(content);
    return drawReport(text, { theme, root: cwd }, { ...LOOK, expanded });
  },
};
