// Finds the lines that may be the error in a log of any size, in one pass and bounded memory.
import { stripControls } from "../../lib/base/text.ts";

export const BEFORE = 30;
export const AFTER = 20;
/** Of a longer line, half of this is read at each end. */
const MAX_RAW_LINE = 4000;
const [FIRST_HITS, LAST_HITS] = [12, 6];
const [FAILED_STEPS, OTHER_STEPS] = [8, 3];

/** A cheap first filter. Every line that the patterns below can match has one of these. */
const MAY_BE_RELEVANT =
  /err|fail|fatal|panic|exception|traceback|assert|not ok|not found|no such|no space|denied|killed|fault|undefined ref|timed out|out of mem|[✖✕✗×●]|##\[|Post job|E {3}|\.go:\d/i;
const HARMLESS =
  /^\s*(✓|✔|√|ok \d|PASS\b|--- PASS|=== RUN|# Subtest|\[command\]|(npm )?warn(ing)?\b|##\[(warning|debug))|\bPASSED\b|\.\.\. ok$/i;
const NONE_FAILED = /\b(0|no) (errors?|fail\w*)|\b(errors?|fail\w*)[:= ]+0\b/gi;
const STRONG = [
  /^\s*(?:(?:npm |Uncaught )?(?:error|fatal(?: error)?|panic|ERR!)(?:\[\w+\]|:| [A-Z]+\d+|$)|npm (?:error|ERR!)|not ok \d|[✖✕✗×●] )/i,
  /^\s*(?:--- FAIL|FAIL(?:ED|URE)?\b|E {3}|Traceback \(|\[ERROR\]|Killed$|make.*\*\*\*)|\bFAILED\b|\bFATAL\b/,
  /\w(?:Error|Exception)(?: \[\w+\])?:|[:\d)-] +(?:fatal )?error(?::| [A-Z]+\d+| {2})|panicked at|Segmentation fault/,
  /undefined reference|command not found|No space left|out of memory|Assertion.* failed|^\S+\.go:\d+:\d+: /,
];
const WEAK = /(?<![\w/.-])(errors?|fail(s|ed|ure|ing)?|fatal|exception|denied|not found|no such|timed out)(?![\w/-])/i;

export type Rank = "marker" | "strong" | "weak";

export interface Hit {
  /** The number of its line, from 1. */
  at: number;
  /** Raw lines, from number `from` on. */
  from: number;
  lines: string[];
}

export interface Step extends Record<Rank, Hit[]> {
  /** The line that names its command. */
  start?: Hit;
  /** When the runner last reported an error in it. */
  failedAt?: number;
}

export interface Scan {
  lines: number;
  /** In the log's order: those with an error from the runner, and the last few others that look bad. */
  steps: Step[];
  /** The last lines before the clean-up. */
  end: Hit;
}

/** A line as a terminal would leave it, without its timestamp and colours. */
export function cleanLine(raw: string): string {
  const line = raw.replace(/^\uFEFF?(\d{4}-\d\d-\d\dT[\d:.]+Z ?)?/, "").trimEnd();
  return stripControls(line.slice(line.lastIndexOf("\r") + 1)).trimEnd();
}

function clip(raw: string): string {
  return raw.length > MAX_RAW_LINE ? `${raw.slice(0, MAX_RAW_LINE / 2)}…${raw.slice(1 - MAX_RAW_LINE / 2)}` : raw;
}

function rankOf(line: string): Rank | undefined {
  if (line.startsWith("##[error]")) return "marker";
  if (HARMLESS.test(line)) return undefined;
  const rest = line.replace(NONE_FAILED, "");
  if (STRONG.some((pattern) => pattern.test(rest))) return "strong";
  return WEAK.test(rest) ? "weak" : undefined;
}

export class Scanner {
  /** The latest lines, each at its number modulo the length. */
  readonly #recent: string[] = Array(BEFORE + 1).fill("");
  #steps: Step[] = [];
  #step: Step = { marker: [], strong: [], weak: [] };
  /** The texts of the step's hits with their digits masked, so that one message repeated does not crowd out the rest. */
  #said = new Set<string>();
  #open: Hit[] = [];
  #inCommand = false;
  #end: Hit | undefined;
  #partial = "";
  #count = 0;

  write(text: string): void {
    const lines = (this.#partial + text).split("\n");
    this.#partial = clip(lines.pop() ?? "");
    for (const line of lines) this.#read(clip(line));
  }

  finish(): Scan {
    if (this.#partial) this.#read(this.#partial);
    this.#closeStep();
    return { lines: this.#count, steps: this.#steps, end: this.#end ?? this.#here(BEFORE) };
  }

  #read(raw: string): void {
    this.#recent[++this.#count % this.#recent.length] = raw;
    if (this.#open.length > 0) {
      for (const hit of this.#open) hit.lines.push(raw);
      if (this.#count - (this.#open[0]?.at ?? 0) >= AFTER) this.#open.shift();
    }
    if (!MAY_BE_RELEVANT.test(raw)) return;
    const line = cleanLine(raw);
    if (line.startsWith("##[group]Run ") || line === "Post job cleanup.") {
      this.#closeStep();
      this.#inCommand = line.startsWith("#");
      if (this.#inCommand) this.#step.start = this.#here(0);
      else this.#end ??= this.#here(BEFORE);
    } else if (line.startsWith("##[endgroup]")) this.#inCommand = false;
    else {
      const rank = rankOf(line);
      // The runner prints a step's script before it runs it, messages and all.
      if (rank === "marker" || (rank && !this.#inCommand)) this.#note(rank, line, raw);
    }
  }

  #note(rank: Rank, line: string, raw: string): void {
    if (rank === "marker") this.#step.failedAt = Date.parse(raw.match(/\d{4}-\S+Z/)?.[0] ?? "") || 0;
    const gist = line.slice(0, 200).replace(/\d+/g, "0");
    const hits = this.#step[rank];
    if (this.#said.has(gist) && hits.length > 2 && rank !== "marker") return;
    if (this.#said.size > 200) this.#said.clear();
    this.#said.add(gist);
    const hit = this.#here(rank === "marker" ? BEFORE : 5);
    if (hits.push(hit) > FIRST_HITS + LAST_HITS) hits.splice(FIRST_HITS, 1);
    this.#open.push(hit);
  }

  #here(before: number): Hit {
    const from = Math.max(this.#count - before, 1);
    const lines: string[] = [];
    for (let at = from; at <= this.#count; at++) lines.push(this.#recent[at % this.#recent.length] ?? "");
    return { at: this.#count, from, lines };
  }

  #closeStep(): void {
    const step = this.#step;
    this.#step = { marker: [], strong: [], weak: [] };
    this.#said.clear();
    if (step.marker.length + step.strong.length === 0) return;
    const all = [...this.#steps, step];
    const failed = all.filter((it) => it.marker.length > 0);
    const others = all.filter((it) => it.marker.length === 0);
    const surplus = [
      failed.length > FAILED_STEPS && failed[FAILED_STEPS / 2],
      others.length > OTHER_STEPS && others[0],
    ];
    this.#steps = all.filter((it) => !surplus.includes(it));
  }
}
