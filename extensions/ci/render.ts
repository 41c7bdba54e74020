// How calls and ended waits look in the terminal: the verdict, and the rest when expanded.
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import { keyHint, type MessageRenderer, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Text } from "@earendil-works/pi-tui";
import { listSome, oneLine, stripControls } from "../../lib/base/text.ts";
import type { CiFailure, CiReport } from "../../lib/contracts/ci.ts";
import { drawReport } from "../../lib/ui/report-view.ts";
import { AS_DATA } from "./prompt.ts";

const MAX_JOBS = 3;

type ResultDetails = Pick<CiReport, "state" | "summary"> & { failures?: Pick<CiFailure, "job" | "step">[] };

function draw(
  verdict: Partial<ResultDetails> | undefined,
  text: string,
  expanded: boolean,
  theme: Theme,
  pad = 0,
): Component {
  if (expanded || !verdict?.summary) {
    return drawReport(text, { theme }, { tags: ["ci"], warning: AS_DATA, expanded, padding: pad });
  }
  const tone = verdict.state === "passed" ? "success" : verdict.state === "failed" ? "error" : "warning";
  const jobs = (verdict.failures ?? []).map(({ job, step }) => oneLine(step ? `${job} (${step})` : job));
  const where = jobs.length > 0 ? `\n${theme.fg("toolOutput", `In ${listSome(jobs, MAX_JOBS)}.`)}` : "";
  const hint = keyHint("app.tools.expand", "to expand");
  return new Text(`${theme.fg(tone, stripControls(verdict.summary))}${where} ${hint}`, pad, 0);
}

export const renderers = {
  renderCall({ action, runId }: { action?: string; runId?: number }, theme: Theme): Component {
    return new Text(`${theme.fg("toolTitle", theme.bold("ci"))} ${oneLine(`${action ?? ""} ${runId ?? ""}`)}`, 0, 0);
  },
  renderResult(
    { content, details }: AgentToolResult<unknown>,
    { expanded }: { expanded: boolean },
    theme: Theme,
  ): Component {
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
    return draw(details as ResultDetails | undefined, text, expanded, theme);
  },
};

export const renderMessage: MessageRenderer<ResultDetails> = ({ content, details }, { expanded, outputPad }, theme) =>
  draw(details, String(content), expanded, theme, outputPad);
