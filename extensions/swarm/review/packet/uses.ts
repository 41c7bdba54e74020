// The lines outside a change that use a name which it alters or removes.
import { dirname, extname, join } from "node:path";
import { isSecretPath } from "../../../../lib/base/secrets/files.ts";
import { oneLine } from "../../../../lib/base/text.ts";
import { tryGit } from "../../../../lib/work/git/git.ts";
import type { Change } from "../change.ts";
import { kindOf } from "../file-kind.ts";
import { isMachineMade } from "../omit.ts";
import { wordsIn } from "./names.ts";
import { functionsOf, nearChanges, type Section } from "./numbered.ts";

export interface Use {
  path: string;
  line: number;
  text: string;
}

export interface Uses {
  byName: Map<string, Use[]>;
  /** The search found too much, and was stopped. */
  partial: boolean;
}

export const MAX_NAMES = 400;
const MAX_SEARCH_BYTES = 16 << 20;
const MAX_LINE_CHARS = 140;
/** For one name. */
const SHOWN = { source: 8, test: 4 };
/** A name with more uses than this is a common word, and most of them mean something else. */
const COMMON = 150;

/** One search in each repository, for the names of all parts. */
export async function findUses(change: Change, names: string[], signal?: AbortSignal): Promise<Uses> {
  const uses: Uses = { byName: new Map(names.map((name) => [name, []])), partial: false };
  if (names.length === 0) return uses;
  const omitted = new Set(change.files.flatMap(({ path, omitted }) => (omitted ? [path] : [])));
  const added = new Set(
    change.files.flatMap(({ path, rows }) =>
      rows.flatMap(({ kind, line }) => (kind === "+" ? [`${line} ${path}`] : [])),
    ),
  );
  const isWanted = (path: string): boolean =>
    !omitted.has(path) && !isSecretPath(path) && !isMachineMade(path) && !["data", "prose"].includes(kindOf(path));
  const wanted = new Map<string, boolean>();
  for (const { root, prefix } of change.repos) {
    const pattern = `(${names.map((name) => name.replaceAll("$", "\\$")).join("|")})`;
    const options = ["--untracked", "--no-recurse-submodules", "--no-color", "--no-column", "--full-name", "-InzwE"];
    const limits = { signal, firstBytes: MAX_SEARCH_BYTES };
    const search = await (change.tree?.grep(["-wE", "-e", pattern], [], limits) ??
      tryGit(root, ["grep", ...options, "-e", pattern], limits));
    uses.partial ||= search.code > 1 || Buffer.byteLength(search.stdout) >= MAX_SEARCH_BYTES;
    for (const [, file, line, text = ""] of search.stdout.matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n/gy)) {
      const path = prefix + file;
      if (!wanted.has(path)) wanted.set(path, isWanted(path) && !change.withholds?.(join(change.root, path)));
      if (!wanted.get(path) || added.has(`${line} ${path}`)) continue;
      const words = new Set(wordsIn(text).flatMap((word) => [word, ...word.split("-")]));
      for (const word of words) uses.byName.get(word)?.push({ path, line: Number(line), text });
    }
  }
  return uses;
}

/** One part's share, in at most `room` characters. `unlisted` are the names that did not fit, or were not searched. */
export function listUses(
  sections: Section[],
  names: string[],
  uses: Uses,
  room: number,
): { text: string; unlisted: string[] } {
  const visible = new Set(sections.flatMap(visibleLines));
  const homes = new Set(sections.map(({ file }) => dirname(file.path)));
  const languages = new Set(sections.map(({ file }) => extname(file.path)));
  const distance = ({ path, text }: Use): number =>
    (/^\s*(import|from|use|\/\/|\/?\*|#)\W/.test(text) ? 4 : 0) +
    (languages.has(extname(path)) ? 0 : 2) +
    (homes.has(dirname(path)) ? 0 : 1);
  const blocks: string[] = [];
  const unlisted: string[] = [];
  let left = room;
  for (const name of names) {
    const found = uses.byName.get(name)?.filter(({ path, line }) => !visible.has(`${line} ${path}`));
    if (found?.length === 0) continue;
    const block =
      found && found.length <= COMMON
        ? blockOf(
            name,
            found.toSorted((a, b) => distance(a) - distance(b)),
          )
        : undefined;
    if (block && block.length <= left) {
      blocks.push(block);
      left -= block.length;
    } else unlisted.push(name);
  }
  return { text: blocks.join("\n"), unlisted };
}

function blockOf(name: string, found: Use[]): string {
  const { test = [], source = [] } = Object.groupBy(found, ({ path }) => (kindOf(path) === "test" ? "test" : "source"));
  const shown = [...interleaveByFile(source).slice(0, SHOWN.source), ...interleaveByFile(test).slice(0, SHOWN.test)];
  const more = found.length > shown.length ? ` (${shown.length} of ${found.length} uses)` : "";
  const lines = shown.map(({ path, line, text }) => `  ${oneLine(path)}:${line}: ${oneLine(text, MAX_LINE_CHARS)}`);
  return [`${name}${more}`, ...lines].join("\n");
}

/** The first use in each file, then the second, and so on, so that one file does not take all the room. */
function interleaveByFile(found: Use[]): Use[] {
  const files = [...Map.groupBy(found, ({ path }) => path).values()];
  const ranked = files.flatMap((own) => own.map((use, rank) => ({ use, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ use }) => use);
}

/** What the part's diff shows already. */
function visibleLines(section: Section): string[] {
  const shown = nearChanges(section.rows);
  for (const { first, last } of functionsOf(section)) shown.fill(true, first, last + 1);
  return section.rows.flatMap(({ kind, line }, at) =>
    kind === " " && shown[at] ? [`${line} ${section.file.path}`] : [],
  );
}
