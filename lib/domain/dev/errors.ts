// Finding the errors in a log, with their stacks, and folding repeats.
import { type Detached, statusOf } from "../../work/process/detached.ts";
import { SCREEN_BYTES } from "../../work/process/screen.mjs";
import { type Line, type LogReading, logPosition, readLog } from "./log.ts";

export interface LoggedError {
  /** The latest occurrence. */
  lines: string[];
  /** The log position of each occurrence, in order. */
  positions: number[];
  /** The log position after the last line of the latest occurrence. */
  end: number;
}

const TRACEBACK = /^[\s+]*(?:Exception Group )?Traceback \(most recent call last\):/;
const CHAINED = /^(?:The above exception was the direct|During handling of the above|Caused by\b)/;
const NAMED =
  /(?<![\w/.-])(?:[\w.]*(?:Error|Exception)(?: \[\w+\])?(?::|$)|\w+Error \(|(?<=\()\w+Error\)|Uncaught\b|Unhandled)|\b(?:ERROR|FATAL|ERR!|EADDRINUSE)(?![\w/])/;
const WORDED =
  /(?<![\w/.=?&"'-])(?:error|fatal|panic(?:ked)?|failed|exception|segmentation fault|command not found|(?:module|command) not found)(?![\w/=-]|\.\w)|^\s*[✘✖⨯] /i;
const HARMLESS =
  /\b(?:0|no|without) (?:errors?|failed)\b|\b(?:error|failed)\s*[:=]\s*(?:0|null|none|false|undefined)\b/gi;
const LEVEL = /\b(?:level|severity)"?\s*[:=]\s*"?(?:error|fatal|critical|50|60)\b/i;
const SERVER_ERROR = /\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \/\S*(?: HTTP\/[\d.]+)?"? 5\d\d\b/;
/** How Jest, Vitest and Go head a test that failed. */
const FAILED_TEST = /^\s*(?:● (?!Console$)|FAIL {2}\S.* > |--- FAIL: )/;
/** The compilers of Go and Kotlin, and SWC, give a message without calling it an error. */
const UNWORDED = /^\S+\.go:\d+:\d+: (?!note:)|^e: \S|^ *× [A-Z]/;
/** A test that passed, or a warning, may well speak of errors. */
const NO_ERROR = /^\s*[✓✔√] |^warning: /;
const FRAME = /^\s+at \S/;
/** Indented lines, code frames, box drawing, and the brace that closes an error's properties. */
const DETAIL = /^(?:\s+\S|>?\s*\d+\s*[|│]|[\u2500-\u257f]|[}\]]$|Require stack:|- \/|goroutine \d)/;
/** The second heading of a compiler's report, as in `[PARSE_ERROR] Unexpected token`. */
const TAGGED = /^\[[A-Z]+_[A-Z_]+\] /;
const TIME =
  /\d{4}[-/]\d\d[-/]\d\d[T ]?|\d\d?\/\w{3}\/\d{4}[: ]|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|\s?[AP]M)?|"time(?:stamp)?":\d+/g;
const VARYING = /\b\d+(?:\.\d+)? ?ms\b|\b0x[\da-f]+|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\?t=\d+| \(x\d+\)$/gi;

function isHeading(text: string): boolean {
  if (FRAME.test(text) || NO_ERROR.test(text)) return false;
  const claim = text.replace(HARMLESS, "");
  return [TRACEBACK, NAMED, WORDED, LEVEL, SERVER_ERROR, FAILED_TEST, UNWORDED].some((pattern) => pattern.test(claim));
}

/** The index after the last line of the error that starts at `start`. */
function endOf(texts: string[], start: number): number {
  const indent = (texts[start] as string).search(/\S/);
  // A Python traceback ends with one unindented line, which names the exception.
  let unnamed = TRACEBACK.test(texts[start] as string);
  let chained = false;
  let framed = false;
  let end = start + 1;
  for (let at = end; at < texts.length && at - end <= 2; at++) {
    const text = texts[at] as string;
    if (text === "") continue;
    const previous = texts[end - 1] as string;
    if (TRACEBACK.test(text)) {
      if (!chained && at !== start + 1) break;
      unnamed = true;
    } else if (DETAIL.test(text)) {
      const sibling = text.search(/\S/) <= indent && indent > 0 && !FRAME.test(text) && isHeading(text);
      if (sibling || (framed && at > end)) break;
    } else if (unnamed) unnamed = false;
    else if (!CHAINED.test(text) && !(previous.endsWith(":") && (TAGGED.test(text) || !isHeading(text)))) break;
    chained = CHAINED.test(text);
    framed = FRAME.test(text);
    end = at + 1;
  }
  return end;
}

/** Node and Python print the place, the source line and a caret above a syntax error. */
function hasPreamble(texts: string[], at: number): boolean {
  return /^\S.*:\d+$|^ +File ".*", line \d+$/.test(texts[at] as string) && /^\s*\^+$/.test(texts[at + 2] ?? "");
}

/** Two errors are one if they differ only in times, request ids and the frames below the first of the project's own. */
export function keyOf(lines: string[]): string {
  const frame = lines.find(
    (line) => FRAME.test(line) && !/node_modules|node:|\((?:index \d+|<anonymous>)\)/.test(line),
  );
  return [...lines.filter((line) => !FRAME.test(line)), frame].join("\n").replace(TIME, "").replace(VARYING, "");
}

/** Where an error stands among the lines. `end` is the index after its last line. */
export interface ErrorSpan {
  start: number;
  heading: number;
  end: number;
}

export function findErrors(texts: string[]): ErrorSpan[] {
  const spans: ErrorSpan[] = [];
  for (let at = 0; at < texts.length; ) {
    let heading = at;
    if (hasPreamble(texts, at)) heading = Math.min(at + (texts[at + 3] ? 3 : 4), texts.length - 1);
    else if (!isHeading(texts[at] as string) && !(/^\S/.test(texts[at] as string) && FRAME.test(texts[at + 1] ?? ""))) {
      at++;
      continue;
    }
    const end = endOf(texts, heading);
    spans.push({ start: at, heading, end });
    at = end;
  }
  return spans;
}

/** The distinct errors, the most recent last. */
export function foldErrors(lines: Line[]): LoggedError[] {
  const texts = lines.map(({ text }) => text);
  const errors = new Map<string, LoggedError>();
  for (const { start, heading, end } of findErrors(texts)) {
    const block = texts.slice(start, end);
    const key = keyOf(block);
    const positions = errors.get(key)?.positions ?? [];
    positions.push((lines[heading] as Line).end);
    errors.delete(key);
    errors.set(key, { lines: block, positions, end: (lines[end - 1] as Line).end });
  }
  return [...errors.values()];
}

/** A position behind every error so far. The log's end would not do: the next error may be drawn over its last lines. */
export async function positionAfterErrors(server: Detached): Promise<number> {
  const size = logPosition(server);
  if (size === 0) return 0;
  const settled = Math.max(0, size - SCREEN_BYTES);
  return foldErrors((await readLog(server, { after: settled })).lines).at(-1)?.end ?? settled;
}

/** The errors that a server logged after `position`, which came from `positionAfterErrors`. */
export async function errorsSince(
  server: Detached,
  position: number,
  mask: LogReading["mask"],
): Promise<LoggedError[]> {
  const errors = foldErrors((await readLog(server, { after: position, mask })).lines);
  const { logFailure, logStopped } = statusOf(server);
  const unlogged = `Its output is not being logged (${logFailure}), so its errors are unknown.`;
  return logStopped ? [...errors, { lines: [unlogged], positions: [position], end: position }] : errors;
}
