// How the tool's calls look in the terminal. The terminal UI loads it at start, because pi draws without waiting.
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { count, oneLine, stripControls } from "../../lib/base/text.ts";
import type { Outcome, parameters } from "./schema.ts";

const STATUS = { dismissed: "Dismissed", never_shown: "Never shown", interrupted: "Interrupted" };

export const renderers: Pick<ToolDefinition<typeof parameters, Outcome>, "renderCall" | "renderResult"> = {
  // One line, since the form shows the questions and the conversation needs the room.
  renderCall(args, theme) {
    const asked = Array.isArray(args?.questions) ? args.questions.length : Number("question" in Object(args));
    const size = asked > 0 ? count(asked, "question") : "";
    return new Text(`${theme.fg("toolTitle", theme.bold("ask_user"))} ${theme.fg("muted", size)}`, 0, 0);
  },
  renderResult({ content, details }, { expanded }, theme) {
    if (!details?.status) {
      const text = content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
      return new Text(theme.fg("error", stripControls(text)), 0, 0);
    }
    if (details.status !== "answered") return new Text(theme.fg("warning", STATUS[details.status]), 0, 0);
    const show = (text: string): string => (expanded ? stripControls(text) : oneLine(text));
    const lines = details.answers.flatMap(({ question, chosen, typed }) => [
      theme.fg("muted", show(question)),
      ...chosen.map(({ number, label }) => `  ${number}. ${show(label)}`),
      ...(typed ? [`  typed: ${show(typed)}`] : []),
    ]);
    return new Text(lines.join("\n"), 0, 0);
  },
};
