// What differs between two runs of one command even when nothing has changed. Counts and line numbers are not noise.

import { tmpdir } from "node:os";

/** With the age that the job tool gives after an id. */
const IDS = /\b(?:job|run|pi-bash|ci)-[0-9a-f]+\b(?: has been running for [\dhms ]+)?/g;
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
const NOISE = [
  // Temporary paths, up to their random name.
  /(?:\/tmp|\/var\/folders\/[^/\s]+\/[^/\s]+\/T|\\Temp)[/\\][\w.-]+|\btmp[.-]\w{6,}|\bpytest-\d+/,
  // The name of a run of lanes, and the line about its spend.
  /\b\d{8}-\d{6}-[\w-]{1,60}-[0-9a-f]{4}\b|\b[\d,]{1,15} tokens?\b[^·\n]{0,60} · \$[\d.]+/,
  // Dates, times of day, and seconds to nanoseconds since 1970.
  /\b\d{4}[-/]\d\d[-/]\d\d(?:[T_ ]\d\d[:_-]\d\d[:_-]\d\d(?:[.,_]\d{1,9})?Z?)?/,
  new RegExp(String.raw`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:${MONTH} +\d\d?|\d\d? ${MONTH})\b`),
  /(?<![\w.:])\d\d?:\d\d:\d\d(?:[.,:]\d{1,9})?(?: ?[AP]M)?|(?<=Time: )\d\d:\d\d(?:\.\d+)?/,
  /\b[12]\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?\b/,
  // Durations.
  /\b(?:\d{1,9}(?:\.\d{1,9})? ?(?:[nµμum]?s|m|h|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?)(?![a-z]) ?)+/,
  /\b(?:duration|elapsed)(?:_?ms)?["']?[:=]? ?[\d.]+/,
  // Ports and processes.
  /(?<=localhost|\d\.\d{1,3}\.\d{1,3}\.\d{1,3}|\]|::1?):\d{2,5}\b/,
  /\b(?:port|p?pid|process|thread|goroutine|seed)["']?[ :=#]{1,3}\d+|\(node:\d+\)|(?<=[a-z])\[\d{3,7}\](?=:)|==\d+==/,
  /(?<=line \d{1,6}: ) *\d+(?= (?:Killed|Aborted|Segmentation|Terminated))|(?<=' )\(\d+\)(?= panicked)/,
  // Random names and addresses in memory.
  /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]{9,16}\b/,
];
const ANY_NOISE = new RegExp(NOISE.map(({ source }) => source).join("|"), "gi");

export function withoutIds(text: string): string {
  return text.replace(IDS, "");
}

export function withoutNoise(text: string): string {
  return withoutIds(text.replaceAll(tmpdir(), "/tmp")).replace(ANY_NOISE, "");
}
