// Secrets that are known by their own shape, wherever they stand: providers' tokens and private keys.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Certainty, Found } from "./found.ts";
import { isMadeUp, isRandom } from "./looks.ts";

/** Every token is such a run. Few runs of a source file are, so the rules read only these. A log's timestamps are left out. */
const LONG_RUN = /(?<![\w+/.:-])(?!\d{4}-\d\d-\d\dT[\d:.]{8,18}Z\s)[\w+/.:-]{20}[\w+/.:=-]*/g;
/** A longer run is read in pieces that overlap, because some rules would run out of stack on it. */
const [RUN_CHARS, OVERLAP_CHARS] = [64_000, 4000];
const NOT_WORDS = /\d|[A-Z][a-z]?[A-Z][a-z]?[A-Z][a-z]/;

/** These read files, or need what stands round a value. places.ts and `privateKeys` do their work. */
const UNUSED_RULES = /-(gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;
/** Providers that the rule set lacks or knows in one length only. Such a match must also look generated. */
const OTHER_TOKEN =
  /(?<![a-z\d])(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|AIza|GOCSPX-|ya29\.|ATATT|ATCTT|tvly-|whsec_|pypi-AgE|do[opr]_v1_|xai-|bot\d{8,12}:|discord(?:app)?\.com\/api\/webhooks\/\d{17,20}\/|AGE-SECRET-KEY-)[\w=-]{20}[\w=-]*/g;
const WEB_TOKEN = /(?<![\w-])eyJ[\w-]{8,2000}\.eyJ[\w-]{8,20000}\.[\w-]{16,2000}/g;
/** A line from the middle of a private key, as a search or a hunk shows it. PEM has 64 to a line, OpenSSH 70. */
const KEY_LINE = /(?<=(?:^|[:-])\+?)(?<!sha\d+-)(?:[A-Za-z\d+/]{64}|[A-Za-z\d+/]{70})$/gm;
/** A provider's test mode moves no money, and AWS's ids open nothing without their secret. */
const LESSER_TOKEN = /^[sr]k_test_|^A[GIRN][PDOV]A/;

const KEY_HEADER = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|^Private-Lines: \d+/gm;
/** A whole key in base64, as Kubernetes and CI variables hold it. It starts with the code of `-----BEGIN`. */
const ENCODED_PEM = /LS0tLS1CRUdJTi[A-Za-z\d+/]{60}[A-Za-z\d+/]*=*/g;
const KEY_PIECE = /(?<!\\)[A-Za-z\d/][A-Za-z\d+/]*=*/g;
const MAX_KEY_CHARS = 20_000;
/** What may stand between two lines of a key: quotes, a diff's marks, a file's name and line, or PEM's own headers. */
const MAX_KEY_GAP = 200;

interface Report {
  range: [number, number];
}

/** The part of secretlint's rule interface that its token rules use. Its own runner is asynchronous. */
interface Rule {
  meta: { id: string };
  create(
    context: { report(report: Report): void; createTranslator(): () => string },
    options: object,
  ): { file(source: { content: string }): void };
}

let reports: Report[] = [];
const context = { report: (report: Report) => void reports.push(report), createTranslator: () => () => "" };
const scanners = (rules as unknown as Rule[])
  .filter(({ meta }) => !UNUSED_RULES.test(meta.id))
  .map((rule) => rule.create(context, { enableIDScanRule: true }));

export function providerTokens(text: string): Found[] {
  const runs: { index: number; run: string }[] = [];
  for (const { index, 0: whole } of text.matchAll(LONG_RUN)) {
    if (!NOT_WORDS.test(whole)) continue;
    for (let at = 0; at < whole.length; at += RUN_CHARS)
      runs.push({ index: index + at, run: whole.slice(at, at + RUN_CHARS + OVERLAP_CHARS) });
  }
  if (runs.length === 0) return [];
  const content = runs.map(({ run }) => run).join("\n");
  let [at, offset] = [0, 0];
  return tokensIn(content)
    .sort((a, b) => a.start - b.start)
    .map((found) => {
      while (found.start > offset + (runs[at]?.run.length ?? Number.POSITIVE_INFINITY))
        offset += (runs[at++]?.run.length ?? 0) + 1;
      const { index = 0, run = "" } = runs[at] ?? {};
      return { ...found, start: index + found.start - offset, end: index + Math.min(found.end - offset, run.length) };
    });
}

function tokensIn(content: string): Found[] {
  reports = [];
  for (const scanner of scanners) scanner.file({ content });
  const matching = (pattern: RegExp): Report[] =>
    [...content.matchAll(pattern)]
      .filter(([value]) => isRandom(value))
      .map(({ index, 0: value }) => ({ range: [index, index + value.length] }));
  const as = (list: Report[], usual: Certainty, what: string): Found[] =>
    list.flatMap(({ range: [start, end] }) => {
      const value = content.slice(start, end);
      return isMadeUp(value) ? [] : { start, end, what, certainty: LESSER_TOKEN.test(value) ? "possible" : usual };
    });
  const keyLines = matching(KEY_LINE).filter(({ range }) => /[G-Z].*[g-z]|[g-z].*[G-Z]/.test(content.slice(...range)));
  return [
    ...as([...reports, ...matching(OTHER_TOKEN)], "certain", "a provider's token"),
    ...as(matching(WEB_TOKEN), "likely", "a signed token"),
    ...as(keyLines, "possible", "a line of a key"),
  ];
}

/** Each line of the key is a secret of its own, so that a diff's marks and numbers between them stay. */
export function privateKeys(text: string): Found[] {
  const found: Found[] = [];
  for (const { index, 0: value } of text.matchAll(ENCODED_PEM)) {
    if (Buffer.from(value.slice(0, 64), "base64").includes("PRIVATE KEY"))
      found.push({ start: index, end: index + value.length, certainty: "certain", what: "a private key" });
  }
  const headers = [...text.matchAll(KEY_HEADER)];
  for (const [at, header] of headers.entries()) {
    const from = header.index + header[0].length;
    const rest = text.slice(from, Math.min(from + MAX_KEY_CHARS, headers[at + 1]?.index ?? text.length));
    const [body = "", footer] = rest.split("-----END ", 2);
    const pieces = [...body.matchAll(KEY_PIECE)];
    let end = 0;
    for (const piece of pieces) {
      const { index, 0: value } = piece;
      if (index - end > MAX_KEY_GAP) break;
      const isLast = end > 0 && (value.endsWith("=") || (footer !== undefined && piece === pieces.at(-1)));
      if (value.length < (isLast ? 4 : 24) || isMadeUp(value.replace(/A{6,}/g, ""))) continue;
      end = index + value.length;
      found.push({ start: from + index, end: from + end, certainty: "certain", what: "a private key" });
    }
  }
  return found;
}
