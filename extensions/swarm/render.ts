// How the tool's calls look in the terminal. It is imported at start, because pi draws without waiting.
import { getMarkdownTheme, type MessageRenderer, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Markdown, Text } from "@earendil-works/pi-tui";
import { ACTIONS, type parameters } from "./schema.ts";

export const renderers: Pick<ToolDefinition<typeof parameters>, "renderCall" | "renderResult"> = {
  renderCall({ action }, theme) {
    return new Text(theme.fg("toolTitle", theme.bold(`swarm ${ACTIONS.includes(action) ? action : ""}`)), 0, 0);
  },
  renderResult({ content, details }) {
    const { jobId } = (details ?? {}) as { jobId?: string };
    const text = content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
    return new Markdown(jobId ? `In the background as ${jobId} (/ps)` : text, 0, 0, getMarkdownTheme());
  },
};

export const renderMessage: MessageRenderer = ({ content }, { outputPad }) =>
  new Markdown(String(content), outputPad, 0, getMarkdownTheme());
