import { runInNewContext } from "node:vm";
import { DEFAULT_MAX_BYTES, truncateTail } from "@earendil-works/pi-coding-agent";
import { asData, count } from "../../lib/base/text.ts";
import { foldErrors, type LoggedError } from "../../lib/domain/dev/errors.ts";
import { type Log, MAX_LINES, readLog } from "../../lib/domain/dev/log.ts";
import { howEnded, type Server, updateServer } from "../../lib/domain/dev/servers.ts";
import { isRunning, statusOf } from "../../lib/work/process/detached.ts";
import type { SecretGuard } from "../../lib/work/secrets/guard.ts";
import type { Request } from "./schema.ts";

const LINES = { usual: 100, most: 2000 };
const ERROR_LINES = 40;
const GREP_MS = 1000;
const STOPPED = "The log still has that gap at its end.";
const RESUMED = "Logging has resumed, and a line in the log marks the gap.";

interface LogExcerpt {
  summary: string;
  text: string;
}

export async function logs(
  { mask }: SecretGuard,
  server: Server,
  { errorsOnly, grep, lines }: Request,
): Promise<string> {
  const limit = Math.min(lines || LINES.usual, LINES.most);
  const searching = errorsOnly || grep;
  const log = await readLog(server, { maxLines: searching ? MAX_LINES : limit, mask });
  const { logFailure, logStopped } = statusOf(server);
  const all = errorsOnly ? foldErrors(log.lines) : [];
  const excerpt = errorsOnly ? errors(log, all, server.seen, limit, grep) : tail(log, limit, grep);
  const { summary, text } = logFailure && !excerpt.text ? { summary: "The log is incomplete.", text: "" } : excerpt;
  // The mark is the last error and not the log's end, because the next error may be drawn over a spinner there.
  const seen = all.at(-1)?.positions.at(-1) ?? 0;
  // With `grep` not every error was shown, so the errors are not marked as seen.
  if (errorsOnly && !grep && seen !== server.seen) await updateServer(server, { seen });
  return [
    `${server.name} ${isRunning(server) ? "is running" : howEnded(server)}. ${summary} Log: ${server.log}`,
    grep && !compile(grep) && "`grep` is not a regular expression, so it was matched as plain text.",
    searching && log.more && `Only the last ${count(MAX_LINES, "line")} were searched.`,
    logFailure &&
      `Some output was not logged (${logFailure}), and may have had errors. ${logStopped ? STOPPED : RESUMED}`,
    text && asData("log", text),
  ]
    .filter(Boolean)
    .join("\n");
}

function tail(log: Log, limit: number, grep?: string): LogExcerpt {
  const all = log.lines.map(({ text }) => text);
  const hits = matches(all, grep);
  const found = all.filter((_, at) => hits[at]);
  if (found.length === 0) return { summary: all.length > 0 ? "No line matches." : "It has printed nothing.", text: "" };
  const { content, outputLines } = truncateTail(found.slice(-limit).join("\n"));
  const among = grep ? ` of ${count(found.length, "match", "matches")}` : "";
  return { summary: `Last ${count(outputLines, "line")}${among}.`, text: content };
}

function errors(log: Log, all: LoggedError[], seen: number, limit: number, grep?: string): LogExcerpt {
  const hits = matches(
    all.map(({ lines }) => lines.join("\n")),
    grep,
  );
  const found = all.filter((_, at) => hits[at]);
  if (found.length === 0)
    return { summary: `No ${grep ? "matching " : ""}errors in ${count(log.lines.length, "line")}.`, text: "" };
  const shown: string[] = [];
  let [lines, bytes] = [0, 0];
  for (const error of found.toReversed()) {
    const block = errorLines(error, seen);
    lines += block.length;
    bytes += Buffer.byteLength(block.join("\n"));
    if (shown.length > 0 && (lines > limit || bytes > DEFAULT_MAX_BYTES)) break;
    shown.unshift(block.join("\n"));
  }
  const fresh = found.filter(({ positions }) => positions.some((at) => at > seen)).length;
  const left =
    shown.length < found.length ? ` The latest ${shown.length} shown; raise \`lines\` or use \`grep\` for more.` : "";
  return {
    summary: `${count(found.length, "distinct error")}, ${fresh} since the last look.${left}`,
    text: shown.join("\n\n"),
  };
}

/** A long stack keeps both ends: Node names the error at the top, Python at the bottom. */
function errorLines({ lines, positions }: LoggedError, seen: number): string[] {
  const fresh = positions.filter((at) => at > seen).length;
  const age = fresh === positions.length ? "NEW" : fresh > 0 ? `AGAIN, ${fresh} new` : "seen before";
  const label = `[${age}${positions.length > 1 ? `, ${positions.length} times` : ""}]`;
  if (lines.length <= ERROR_LINES) return [label, ...lines];
  const half = ERROR_LINES / 2;
  return [
    label,
    ...lines.slice(0, half),
    `[${count(lines.length - ERROR_LINES, "line")} left out]`,
    ...lines.slice(-half),
  ];
}

function compile(grep: string): RegExp | undefined {
  try {
    return new RegExp(grep.replace(/^\(\?i\)/, ""), "im");
  } catch {
    return undefined;
  }
}

/** Whether each text matches. It runs under `vm` only for the timeout, which alone can interrupt a pattern. */
function matches(texts: string[], grep = ""): boolean[] {
  const pattern = grep && compile(grep);
  if (!pattern) return texts.map((text) => text.toLowerCase().includes(grep.toLowerCase()));
  try {
    return runInNewContext("run()", { run: () => texts.map((text) => pattern.test(text)) }, { timeout: GREP_MS });
  } catch (error) {
    throw new Error(`\`grep\` did not finish in ${GREP_MS / 1000} s. Use a simpler pattern, without nested repeats.`, {
      cause: error,
    });
  }
}
