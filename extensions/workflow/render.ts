// How runs look in the terminal. It is imported at start, because pi draws without waiting.
import { getMarkdownTheme, type MessageRenderer, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Markdown, Text } from "@earendil-works/pi-tui";
import type { Parameters } from "./schema.ts";

/** The tags are there for the model. */
function report(content: string | { type: string; text?: string }[], padding: number): Markdown {
  const text = typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
  return new Markdown(text.replace(/^<\/?workflow-\w+>$\n?/gm, ""), padding, 0, getMarkdownTheme());
}

export const renderers: Pick<ToolDefinition<Parameters>, "renderCall" | "renderResult"> = {
  renderCall({ name, script }, theme, { expanded }) {
    const shown = (text: unknown): string => String(text ?? "").replace(/[^\P{Cc}\n]|\p{Cf}/gu, " ");
    const title = theme.fg("toolTitle", theme.bold(`workflow ${shown(name)}`));
    return new Text(expanded && script ? `${title}\n${theme.fg("muted", shown(script))}` : title, 0, 0);
  },
  renderResult({ content, details }) {
    const { jobId } = (details ?? {}) as { jobId?: string };
    return report(jobId ? `In the background as ${jobId} (/ps)` : content, 0);
  },
};

export const renderMessage: MessageRenderer = ({ content }) => report(content, 1);
