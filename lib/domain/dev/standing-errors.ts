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

/** tsc, nodemon, `node --watch`, cargo watch, Vitest, uvicorn, Flask, Django, esbuild and `vite build --watch`. */
const ROUND_STARTS =
  /Starting (?:incremental )?compilation|\[nodemon\] restarting|^Restarting '|^\[Running\b|^\s*RERUN\s|Reloading\.\.\.$|[,:] reloading\.?$|^(?:\[watch\] )?build started/;
/** Jest and webpack mark only the end. */
const ROUND_ENDS = /^Ran all test suites|\bcompiled with \d+ errors?\b/;
const ALL_WELL =
  /\bFound 0 errors\b|\b[cC]ompiled (?:successfully|with \d+ warnings?\b|client and server successfully)|^\s*✓ Compiled\b|\bNo (?:issues|errors) found\b/;
/** Vite names a changed file, and then prints its error again if it still has one. */
const FILE_UPDATED = /\[vite\].* (?:hmr update|page reload) (.+)/;
/** Counts and farewells, which say nothing that the errors themselves do not. */
const SUMMARY =
  /\bFound \d+ errors?\b|\bcompiled with \d+ error|^\s*(?:Tests?|Test (?:Files|Suites)|Snapshots):?\s+\d|^error: (?:could not compile|aborting due)|^Failed (?:to compile\.?$|running ')|⎯ Failed (?:Tests|Suites)|Tests failed\. Watching|^\s*❯ .*\(\d+ tests?\b|^For more information about/;
const PLACE =
  /(?<![\w@.~/[\]-])((?:[\w@.~[\]-]*\/)*[\w@.[\]-]+\.[a-z]\w{0,6})(?:\?[\w=&]*)?(?::|\(|", line | (?=\d+:\d)|: [^\n]{0,200}\((?=\d+:\d+\)))(\d+)/g;
const NOT_OWN = /node_modules|site-packages|\/lib\/python|\/rustc\/|^\/\//;
const BARE_PLACE = /^\.{0,2}\/\S+\.\w+(?::\d+)*$/;
const CODE_FRAME = /^\s*>?\s*\d*\s*[|│]/;
const MAX_KEYS = 2000;

export class StandingErrors {
  /** The errors that the model has not been given, oldest first. */
  readonly untold = new Map<string, StandingError>();
  /** With the text by which an update of a file finds them. */
  #known = new Map<string, string>();
  #inRound = new Set<string>();
  #places = new Map<string, string[]>();
  #roundHasOutput = false;

  read(lines: string[]): void {
    let from = 0;
    for (const [at, line] of lines.entries()) {
      const [starts, ends, well] = [ROUND_STARTS, ROUND_ENDS, ALL_WELL].map((mark) => mark.test(line));
      const updated = FILE_UPDATED.exec(line)?.[1];
      if (!starts && !ends && !well && !updated) continue;
      this.#add(lines.slice(from, at));
      from = at + 1;
      if (updated) this.#forgetFiles(updated);
      else this.#nextRound({ starts, well });
    }
    this.#add(lines.slice(from));
  }

  #nextRound({ starts, well }: { starts?: boolean; well?: boolean }): void {
    // Two marks in a row, as when a build is cut short, are no proof that anything was mended.
    const isEmpty = starts && !this.#roundHasOutput && this.#inRound.size === 0;
    for (const key of this.#known.keys()) if (well || (!isEmpty && !this.#inRound.has(key))) this.#forget(key);
    // What was never told is news again if the new round prints it.
    if (starts) for (const key of this.untold.keys()) this.#forget(key);
    this.#inRound = new Set();
    this.#places = new Map();
    this.#roundHasOutput = false;
  }

  #forgetFiles(list: string): void {
    const files = list.split(", ").map((it) => it.replace(/^\/|\?.*| \(x\d+\)$/g, ""));
    for (const [key, text] of this.#known) if (files.some((file) => text.includes(file))) this.#forget(key);
  }

  #forget(key: string): void {
    this.#known.delete(key);
    this.#places.delete(key.slice(0, key.lastIndexOf("#")));
    this.untold.delete(key);
  }

  #add(lines: string[]): void {
    this.#roundHasOutput ||= lines.some((line) => /\S/.test(line) && !/^\[nodemon\] starting/.test(line));
    for (const error of errorsIn(lines)) {
      const key = this.#keyOf(error);
      this.#inRound.add(key);
      if (!this.#known.has(key) || this.untold.has(key)) this.untold.set(key, { ...this.untold.get(key), ...error });
      this.#known.set(key, error.lines.slice(0, 20).join("\n"));
    }
    for (const keys of [this.#known, this.untold, this.#inRound, this.#places])
      for (const key of keys.keys()) if (keys.size > MAX_KEYS) keys.delete(key);
  }

  /** An edit above an error moves it, so lines do not count. The same words at a second place in a round are a second error. */
  #keyOf({ lines, line }: StandingError): string {
    const words = keyOf(lines.filter((it) => !CODE_FRAME.test(it))).replace(/(?<![a-z\d])\d+|\s+/gi, "");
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
  for (const { start, end } of findErrors(texts)) {
    const from = start > lastEnd && BARE_PLACE.test(texts[start - 1] ?? "") ? start - 1 : start;
    // After a heading that is only a place, the message need not look like an error.
    const to = end === start + 1 && /^\s*(?:⨯|ERROR in) \S+(?: [\d:-]+)?$/.test(`${texts[start]}`) ? end + 1 : end;
    const error = withPlace(texts.slice(Math.max(from, lastEnd), to));
    const last = errors.at(-1);
    const isRest =
      last &&
      (from < lastEnd || (from === lastEnd && !last.file && /^\s*(?:ERROR in|FAIL|●)|:$/.test(`${last.lines[0]}`)));
    if (isRest) errors[errors.length - 1] = withPlace([...last.lines, ...error.lines]);
    else errors.push(error);
    lastEnd = to;
  }
  return errors;
}

function withPlace(lines: string[]): StandingError {
  const places = lines.flatMap((line) =>
    line.length > 500 ? [] : [...line.replace(/file:\/\/|─\[/g, " ").matchAll(PLACE)],
  );
  const own = places.filter(([, file]) => !NOT_OWN.test(`${file}`));
  // Python prints the innermost frame last.
  const [, file, line] = (own[0]?.[0].includes('", line') ? own.at(-1) : own[0]) ?? [];
  return file ? { lines, file, line: Number(line) } : { lines };
}
