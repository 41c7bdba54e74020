// Which errors of a watcher's log still stand, and which of those are news. A watcher works in rounds, and each round
// prints again what is still wrong.
import { findErrors, keyOf } from "./errors.ts";

export interface StandingError {
  lines: string[];
  /** The project's file that it names first. */
  file?: string;
  line?: number;
  /** It was kept out of one result already. */
  held?: boolean;
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "u");

const ROUND_STARTS = anyOf(
  // Most watchers say that they saw a change.
  /\b[cC]hanges? detected\b|\b[fF]ile changed\b|^\S+ has changed$|\[tsx\] change in /,
  // tsc, nodemon, `node --watch`, cargo watch, Vitest, uvicorn, Flask, Django, esbuild and `vite build --watch`.
  /Starting (?:incremental )?compilation|\[nodemon\] restarting|^Restarting '|^\[Running\b|^\s*RERUN\s/,
  /Reloading\.\.\.$|[,:] reloading\.?$|^(?:\[watch\] )?build started/,
  // Rollup, svelte-check, Mix and pytest.
  /^bundles \S+ → |^Getting Svelte diagnostics|^Compiling \d+ files? \(|^=+ test session starts/,
);
/** Jest, webpack, Mocha and `node --test` mark only the end. */
const ROUND_ENDS = /^Ran all test suites|\bcompiled with \d+ errors?\b|\[mocha\] waiting for changes|^ℹ fail \d/;
const ALL_WELL = anyOf(
  /\b[fF]ound 0 errors\b|\b[cC]ompiled (?:successfully|with \d+ warnings?\b|client and server successfully)/,
  /^\s*✓ (?:Compiled|Clean)\b|\bNo (?:issues|errors) found\b|^Successfully compiled|^✨ Built in /,
  /^(?:\[INFO\] )?BUILD SUCCESS/,
);
/** Vite and Sass name a changed file, and then print its error again if it still has one. */
const FILE_UPDATED = /(?:\[vite\].* (?:hmr update|page reload)|\bCompiled(?= \S+ to \S+\.css)) (.+?)(?: to \S+)?$/;
/** `go test` has no rounds. It gives a verdict on each package, after that package's errors. */
const VERDICT = /^(ok|FAIL)\s+(\S+)\s+(?:[\d.]+s\b|\(cached\)|\[\w+ failed\])/;
/** Counts and farewells, which say nothing that the errors themselves do not. */
const SUMMARY = anyOf(
  /\b[fF]ound \d+ errors?\b|\bcompiled with \d+ error|^\s*(?:Tests?|Test (?:Files|Suites)|Snapshots):?\s+\d/,
  /^\d+ errors?(?:$|, \d+ warning)|^✖ \d+ problems? \(|^BUILD FAILED in |^Watcher Process failed/,
  /^error: (?:could not compile|aborting due)|^Failed (?:to compile\.?$|running ')|⎯ Failed (?:Tests|Suites)/,
  /Tests failed\. Watching|^\s*❯ .*\(\d+ tests?\b|^For more information about/,
);
/** With the names of routes, such as `(shop)/[id]/+page.ts`. */
const PATH = /(?<![\p{L}\w@.~/[\]+$-])((?:(?:[\p{L}\w@.~[\]+$-]*|\([\w.-]+\))\/)*[\p{L}\w@.[\]+$-]+\.[a-z]\w{0,6})/u;
const TO_LINE = /(?:\?[\w=&]*)?(?::\[?|\(|", line | on line | \(?(?=\d+:\d)|: [^\n]{0,200}\((?=\d+:\d+\)))(\d+)/;
const PLACE = new RegExp(PATH.source + TO_LINE.source, "gu");
/** How far below a message its place may stand. */
const PLACE_WITHIN = 5;
const NOT_OWN =
  /node_modules|site-packages|\/lib\/python|\/rustc\/|^\/\/|^[^/]+\.(?:com|org|net|io|dev|local|internal)$/;
const BARE_PLACE = /^\.{0,2}\/\S+\.\w+(?::\d+)*$/;
const CODE_FRAME = /^\s*>?\s*\d*\s*[|│]/;
const MAX_KEYS = 2000;

/** What concurrently, Turborepo, pnpm and Compose put before each line of one of their programs. */
const PREFIX =
  /^(?:\[\d{1,2}\]|[\w@/.-]+(?::[\w-]+)?[: ](?:dev|watch|start|serve)(?::[\w-]+)?:|[\w.-]+[-_]\d+ +\|)(?: |$)/;
/** A program may tag its own lines too, as `[nodemon]` does, but not those that are empty, indented or tagged already. */
const NAMED_PREFIX = /^\[(?!ERROR|INFO|WARN|DEBUG|\d)[\w:@/.-]{1,40}\](?= {2}| \[|$)/i;
const MAX_WATCHERS = 50;

export class StandingErrors {
  /** The errors that the model has not been given, oldest first. */
  readonly untold = new Map<string, StandingError>();
  readonly #watchers = new Map<string, Watcher>();

  /** One log may carry several watchers, and a round of one says nothing about the errors of another. */
  read(lines: string[]): void {
    for (const line of ["", ...lines]) {
      const prefix = (PREFIX.exec(line) ?? NAMED_PREFIX.exec(line))?.[0].trimEnd() ?? "";
      if (!this.#watchers.has(prefix) && this.#watchers.size < MAX_WATCHERS)
        this.#watchers.set(prefix, new Watcher(prefix, this.untold));
    }
    const prefixes = [...this.#watchers.keys()];
    const byPrefix = Map.groupBy(lines, (line) => prefixes.findLast((it) => line.startsWith(it)) ?? "");
    for (const [prefix, own] of byPrefix)
      this.#watchers.get(prefix)?.read(prefix ? own.map((line) => line.slice(prefix.length + 1)) : own);
  }
}

class Watcher {
  readonly #name: string;
  readonly #untold: Map<string, StandingError>;
  /** With the text by which an update of a file finds them. */
  #known = new Map<string, string>();
  #inRound = new Set<string>();
  #places = new Map<string, string[]>();
  #roundHasOutput = false;
  /** The package whose failure each error led up to. It is empty until that verdict comes. */
  #packages = new Map<string, string>();

  constructor(name: string, untold: Map<string, StandingError>) {
    this.#name = name;
    this.#untold = untold;
  }

  read(lines: string[]): void {
    let from = 0;
    for (const [at, line] of lines.entries()) {
      const [starts, ends, well] = [ROUND_STARTS, ROUND_ENDS, ALL_WELL].map((mark) => mark.test(line));
      const updated = FILE_UPDATED.exec(line)?.[1];
      const [, verdict, name] = VERDICT.exec(line) ?? [];
      if (!starts && !ends && !well && !updated && !name) continue;
      this.#add(lines.slice(from, at));
      from = at + 1;
      if (updated) this.#forgetFiles(updated);
      else if (name) this.#judge(name, verdict === "FAIL");
      else this.#nextRound({ starts, well });
    }
    this.#add(lines.slice(from));
  }

  #nextRound({ starts, well }: { starts?: boolean; well?: boolean }): void {
    // Two marks in a row, as when a build is cut short, are no proof that anything was mended.
    const isEmpty = starts && !this.#roundHasOutput && this.#inRound.size === 0;
    for (const key of this.#known.keys()) if (well || (!isEmpty && !this.#inRound.has(key))) this.#forget(key);
    // What was never told is news again if the new round prints it.
    if (starts) for (const key of this.#known.keys()) if (this.#untold.has(key)) this.#forget(key);
    this.#inRound = new Set();
    this.#places = new Map();
    this.#roundHasOutput = false;
  }

  #judge(name: string, failed: boolean): void {
    for (const [key, owner] of this.#packages) {
      if (owner === name) this.#forget(key);
      else if (failed && !owner) this.#packages.set(key, name);
    }
    this.#places = new Map();
    this.#roundHasOutput = true;
  }

  #forgetFiles(list: string): void {
    const files = list.split(", ").map((it) => it.replace(/^\/|\?.*| \(x\d+\)$/g, ""));
    for (const [key, text] of this.#known) if (files.some((file) => text.includes(file))) this.#forget(key);
  }

  #forget(key: string): void {
    this.#known.delete(key);
    this.#packages.delete(key);
    this.#places.delete(key.slice(0, key.lastIndexOf("#")));
    this.#untold.delete(key);
  }

  #add(lines: string[]): void {
    this.#roundHasOutput ||= lines.some((line) => /\S/.test(line) && !/^\[nodemon\] starting/.test(line));
    for (const error of errorsIn(lines)) {
      const key = this.#keyOf(error);
      this.#inRound.add(key);
      this.#packages.set(key, "");
      if (!this.#known.has(key) || this.#untold.has(key)) this.#untold.set(key, { ...this.#untold.get(key), ...error });
      this.#known.set(key, error.lines.slice(0, 20).join("\n"));
    }
    for (const keys of [this.#known, this.#untold, this.#inRound, this.#places, this.#packages])
      for (const key of keys.keys()) if (keys.size > MAX_KEYS) keys.delete(key);
  }

  /** An edit above an error moves it, so lines do not count. The same words at a second place in a round are a second error. */
  #keyOf({ lines, line }: StandingError): string {
    const words = this.#name + keyOf(lines.filter((it) => !CODE_FRAME.test(it))).replace(/(?<![a-z\d])\d+|\s+/gi, "");
    const places = this.#places.get(words) ?? [];
    if (!places.includes(`${line}`)) places.push(`${line}`);
    this.#places.set(words, places);
    return `${words}#${places.indexOf(`${line}`)}`;
  }
}

/** A compiler may give the place and the message a heading each. Those are joined. */
function errorsIn(all: string[]): StandingError[] {
  const texts = all.map((line) => (SUMMARY.test(line) ? "" : line));
  const errors: StandingError[] = [];
  let lastEnd = -1;
  const spans = findErrors(texts);
  for (const [at, { start, end }] of spans.entries()) {
    const from = start > lastEnd && BARE_PLACE.test(texts[start - 1] ?? "") ? start - 1 : start;
    // After a heading that is only a place, the message need not look like an error.
    const to = end === start + 1 && /^\s*(?:⨯|ERROR in) \S+(?: [\d:-]+)?$/.test(`${texts[start]}`) ? end + 1 : end;
    const own = texts.slice(Math.max(from, lastEnd), to);
    const below = texts.slice(to, Math.min(to + PLACE_WITHIN, spans[at + 1]?.start ?? texts.length));
    const error = withPlace(withPlace(own).file ? own : [...own, ...upToPlace(below)]);
    const last = errors.at(-1);
    const isRest =
      last &&
      (from < lastEnd || (from === lastEnd && !last.file && /^\s*(?:ERROR in|FAIL|●|== )|:$/.test(`${last.lines[0]}`)));
    if (isRest) errors[errors.length - 1] = withPlace([...last.lines, ...error.lines]);
    else errors.push(error);
    lastEnd = to;
  }
  return errors;
}

/** The lines up to one that starts with a place, if there is one. */
function upToPlace(lines: string[]): string[] {
  return lines.slice(0, lines.findIndex((line) => line.length <= 500 && line.trim().search(PLACE) === 0) + 1);
}

function withPlace(lines: string[]): StandingError {
  // ESLint names the file once, above its rows.
  const [, row] = /^\s+(\d+):\d+ /.exec(lines[1] ?? "") ?? [];
  if (row && BARE_PLACE.test(`${lines[0]}`)) return { lines, file: lines[0], line: Number(row) };
  const places = lines.flatMap((line) =>
    line.length > 500 ? [] : [...line.replace(/file:\/\/|─\[/g, " ").matchAll(PLACE)],
  );
  const own = places.filter(([, file]) => !NOT_OWN.test(`${file}`));
  // Python prints the innermost frame last.
  const [, file, line] = (own[0]?.[0].includes('", line') ? own.at(-1) : own[0]) ?? [];
  return file ? { lines, file, line: Number(line) } : { lines };
}
