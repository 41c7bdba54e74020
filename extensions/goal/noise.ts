// What differs between two runs of one command even when nothing has changed. Counts and line numbers are not noise.

import { tmpdir } from "node:os";

/** With the age that the job tool gives after an id. */
const IDS = /\b(?:job|run|pi-bash|ci)-[0-9a-f]+\b(?: has been running for [\dhms ]+)?/g;
/** The name of a run of lanes, and the line about its spend. */
const RUN = /\b\d{8}-\d{6}-[\w-]{1,60}-[0-9a-f]{4}\b|\b[\d,]{1,15} tokens?\b[^·\n]{0,60} · \$[\d.]+(?: · [\dhms ]+)?/g;
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
const NOISE = [
  // Temporary paths, up to their random name.
  /(?:\/tmp|\/var\/folders\/[^/\s]+\/[^/\s]+\/T|\\Temp)[/\\][\w.-]+|\btmp[.-]\w{6,}|\bpytest-\d+/,
  // Dates, times of day, and seconds to nanoseconds since 1970.
  /\b\d{4}[-/]\d\d[-/]\d\d(?:[T_ ]\d\d[:_-]\d\d[:_-]\d\d(?:[.,_]\d{1,9})?Z?)?/,
  new RegExp(String.raw`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:${MONTH} +\d\d?|\d\d? ${MONTH})\b`),
  /(?<![\w.:])\d\d?(?::\d\d){1,2}(?:[.,:]\d{1,9}(?: +\d+(?= \S+:\d+\]))?)?(?: ?[AP]M)?|(?<=\/\d{4})(?::\d\d){3}/,
  /\b[12]\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?\b|\b20\d{6}[T_-]?\d{6}/,
  // Durations and sizes.
  /\b(?:\d{1,9}(?:[.,]\d{1,9})? ?(?:[nµμum]?s|m|h|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|[kmg]i?b)(?![a-z]) ?)+/,
  /(?<=(?:duration|elapsed|time|took)(?:_?ms)?["']?[:=]? ?)\d+(?:[.,:]\d+){0,3}/,
  // Ports and processes.
  /(?<=localhost|\d\.\d{1,3}\.\d{1,3}\.\d{1,3}|\]|::1?):\d{2,5}\b/,
  /\b(?:port|p?pid|process|thread|goroutine|seed)["']?[ :=#<-]{1,3}[\d.]+|\[gw\d+\]|\(node:\d+\)|(?<=[a-z])\[\d{3,7}\](?=:)|==\d+==/,
  /(?<=line \d{1,6}: ) *\d+(?= (?:Killed|Aborted|Segmentation|Terminated))|(?<=' )\(\d+\)(?= panicked)/,
  // Random names and addresses in memory. In a name that a person chose, digits and letters seldom alternate.
  /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]{8,16}\b|\b(?=\d{0,63}[a-f])[0-9a-f]{7,64}\b/,
  /(?<![a-z\d])(?=[a-z]{0,60}\d{1,60}[a-z]{1,60}\d)[a-z\d]{5,64}/,
  // Any other fraction is a measurement, but a percentage may be progress.
  /\b\d{1,9}\.\d{1,9}(?![\d%])/,
];
const ANY_NOISE = new RegExp(NOISE.map(({ source }) => source).join("|"), "gi");

export function withoutIds(text: string): string {
  return text.replace(IDS, "").replace(RUN, "");
}

/** Tests that run in parallel or shuffled end in any order, so lines and rows of dots are sorted. */
export function withoutNoise(text: string): string {
  return withoutIds(text.replaceAll(tmpdir(), "/tmp"))
    .replace(ANY_NOISE, "")
    .replace(/^[.FEsx*]{2,}/gm, (dots) => [...dots].sort().join(""))
    .split("\n")
    .sort()
    .join("\n");
}
