// Chooses which of a log's suspect lines fit a budget, likeliest first, and says what it left out.
import { count } from "../../lib/base/text.ts";
import { AFTER, BEFORE, cleanLine, type Hit, type Scan, type Step } from "./scan.ts";

const MAX_LINE = 500;
/** The most that one note of a gap takes. */
const GAP_BYTES = 48;
/** GitHub gives a step's times in whole seconds. */
const SLACK_MS = 1000;

type WantedLines = { hit: Hit; before: number; after: number };

/** `during` is when the failed step ran. This distinguishes that step from another whose failure was allowed. */
export function excerpt(scan: Scan, maxBytes: number, during?: [number, number]): string {
  if (scan.lines === 0) return "[the log is empty]";
  const kept = new Map<number, string>();
  let room = maxBytes - GAP_BYTES;
  const keep = ({ from, lines }: Hit, at: number): boolean => {
    const raw = lines[at - from];
    if (raw === undefined || kept.has(at)) return raw !== undefined;
    const line = shorten(cleanLine(raw));
    const gaps = 1 - Number(kept.has(at - 1)) - Number(kept.has(at + 1));
    const cost = Buffer.byteLength(line) + 1 + gaps * GAP_BYTES;
    if (cost > room) return false;
    room -= cost;
    kept.set(at, line);
    return true;
  };
  for (const wants of wantedByPriority(scan, during)) {
    // Every hit gets its own line before any gets its surroundings.
    for (const reach of [0, 3, BEFORE]) {
      for (const { hit, before, after } of wants.filter(({ hit }) => keep(hit, hit.at))) {
        for (let n = 1; n <= Math.min(reach, after) && keep(hit, hit.at + n); ) n++;
        for (let n = 1; n <= Math.min(reach, before) && keep(hit, hit.at - n); ) n++;
      }
    }
  }
  return joinWithGapNotes(kept, scan.lines);
}

function wantedByPriority({ steps, end }: Scan, [start, stop] = [0, 0]): WantedLines[][] {
  const failed = steps.filter((step) => step.marker.length > 0);
  const timed = failed.filter(({ failedAt = 0 }) => start > 0 && failedAt >= start && failedAt <= stop + SLACK_MS);
  const main = timed.length > 0 ? timed : failed;
  const wide = (hit: Hit): WantedLines => ({ hit, before: 5, after: AFTER });
  const narrow = (hit: Hit): WantedLines => ({ hit, before: 1, after: 2 });
  const lead = (hit: Hit): WantedLines => ({ hit, before: BEFORE, after: 0 });
  const own = ({ start, marker, strong }: Step): WantedLines[] => [
    ...[...marker.slice(0, -1), ...strong].slice(0, 1).map(wide),
    ...marker.slice(-1).map(lead),
    ...(start ? [narrow(start)] : []),
    ...[...marker.slice(0, -1), ...strong].map(wide),
  ];
  const others = steps.filter((step) => !main.includes(step)).reverse();
  // If the failed step has no error text of its own, the cause may be in an earlier step.
  const explained = main.some(({ marker, strong }) => marker.length + strong.length > 1);
  return [
    main.length > 0 ? main.flatMap(own) : [...others.flatMap(own), lead(end)],
    main.flatMap(({ weak }) => weak.map(narrow)),
    others.flatMap((step) => (explained ? step.marker.slice(-1).map(narrow) : own(step))),
  ];
}

function shorten(line: string): string {
  if (line.length <= MAX_LINE) return line;
  return `${line.slice(0, MAX_LINE - 150)} [… line cut …] ${line.slice(-130)}`.toWellFormed();
}

function joinWithGapNotes(kept: Map<number, string>, total: number): string {
  const out: string[] = [];
  let next = 1;
  for (const at of [...[...kept.keys()].sort((a, b) => a - b), total + 1]) {
    if (at > next) out.push(`[${count(at - next, "line")} cut, from line ${next}]`);
    const line = kept.get(at);
    if (line !== undefined && line !== "##[endgroup]") out.push(line.replace(/^##\[group\]/, ""));
    next = at + 1;
  }
  return out.join("\n");
}
