import { count, duration, oneLine } from "../../base/text.ts";
import type { Item } from "./item.ts";

export interface Row {
  text: string;
  tone: "accent" | "muted" | "warning";
}

/** Leaves most of a 24-line terminal to the conversation. */
const MAX_LANE_ROWS = 6;

const NOUNS: Partial<Record<Item["kind"], string>> = { lane: "agent", wait: "CI wait" };

/** The widget: the runs, and one line for everything else. */
export function widgetRows(items: Item[], now: number): Row[] {
  const others = items.filter(({ kind }) => kind !== "run" && kind !== "lane");
  const names = others.map(({ kind, title, detail, startedAt }) =>
    oneLine(`${oneLine(title, 40)} ${kind === "server" ? detail : duration(now - startedAt)}`),
  );
  const line: Row = { text: oneLine([`${footerSummary(others)} (see /ps)`, ...names].join(" · "), 400), tone: "muted" };
  return [...runRows(items, now), ...(others.length > 0 ? [line] : [])];
}

/** Each run, then its lanes, stalled ones first. */
function runRows(items: Item[], now: number): Row[] {
  const runs = items.filter((item) => item.kind === "run");
  const room = Math.max(1, Math.floor(MAX_LANE_ROWS / runs.length));
  return runs.flatMap((run): Row[] => {
    const lanes = items.filter((item) => item.parent === run).sort((a, b) => +!!b.stalled - +!!a.stalled);
    const head = [
      `${run.title}${run.stopOnEscape ? " (esc stops it)" : ""}`,
      run.detail,
      duration(now - run.startedAt),
    ];
    const rows = lanes.slice(0, room).map((lane): Row => {
      const state = `${lane.stalled ? "stalled: " : ""}${lane.detail}`;
      const text = `  ${oneLine(lane.title, 28)} · ${duration(now - lane.startedAt)} · ${oneLine(state)}`;
      return { text, tone: lane.stalled ? "warning" : "muted" };
    });
    if (lanes.length > room) rows.push({ text: `  and ${lanes.length - room} more`, tone: "muted" });
    if (run.note) rows.unshift({ text: `  ${oneLine(run.note)}`, tone: "muted" });
    return [{ text: oneLine(head.filter(Boolean).join(" · ")), tone: "accent" }, ...rows];
  });
}

/** The footer chip, such as `4 agents and 1 job running`. */
export function footerSummary(items: Item[]): string | undefined {
  const leaves = items.filter((item) => item.kind !== "run");
  const byKind = Map.groupBy(leaves, (item) => item.kind);
  const counts = [...byKind].map(([kind, group]) => count(group.length, NOUNS[kind] ?? kind));
  const last = counts.pop();
  return last && `${counts.length > 0 ? `${counts.join(", ")} and ` : ""}${last} running`;
}
