// What may make a goal look done when it is not: lost tests, and changes to what its check runs.
import { realPath } from "../../../lib/base/paths.ts";
import { codeSpan, count, listSome, oneLine } from "../../../lib/base/text.ts";
import type { Goal } from "../../../lib/domain/goal.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { projectRoot } from "../../../lib/work/checkpoints/watch.ts";
import { secretGuard } from "../../../lib/work/secrets/guard.ts";
import { changesIn, type FileChange, presentText } from "./changes.ts";
import { sourcesOf } from "./check-sources.ts";
import { entriesOf } from "./history.ts";
import { type Located, lostTests } from "./lost-tests.ts";

export interface Concern {
  /** One line of Markdown, masked. */
  text: string;
  /** One for each thing that it is about. The model hears of each once. */
  keys: string[];
}

/** Outside text as inline code. It is masked before it is cut. */
export function quoted(dock: Dock, text: string, max = 200): string {
  return codeSpan(oneLine(secretGuard(dock).mask(text), max));
}

export function concernsOf(
  dock: Dock,
  goal: Goal,
  changes: FileChange[] = changesIn(dock, entriesOf(dock, goal)).own,
): Concern[] {
  const { removed, skipped, emptied } = lostTests(changes);
  const byFile = (items: Located[]): [string, Located[]][] => [...Map.groupBy(items, ({ file }) => file.name)];
  const some = (texts: string[]): string => listSome([...new Set(texts)], 3);
  const title = ({ name }: Located): string => (name ? quoted(dock, name, 60) : "the whole file");
  const concerns = [
    ...byFile(removed).map(([name, items]) => {
      const [file, { file: change, wholeFile }] = [quoted(dock, name), items[0] as Located];
      const cases = `${count(items.length, "test")} (${some(items.map(title))})`;
      const lead = change.kind === "deleted" ? `Deleted ${file}` : `Removed the tests in ${file}`;
      const text = wholeFile
        ? lead
        : change.kind === "deleted"
          ? `${lead}, with ${cases}`
          : `Removed ${cases} from ${file}`;
      return { text, keys: items.map((it) => `removed ${name} ${it.name}`) };
    }),
    ...byFile(skipped).map(([name, items]) => ({
      text: `Skipped tests in ${quoted(dock, name)}: ${some(items.map((it) => `${quoted(dock, it.mark ?? "")} on ${title(it)}`))}`,
      keys: items.map((it) => `skipped ${name} ${it.name}`),
    })),
    ...byFile(emptied).map(([name, items]) => ({
      text: `Left tests in ${quoted(dock, name)} with nothing to assert: ${some(items.map(title))}`,
      keys: items.map((it) => `emptied ${name} ${it.name}`),
    })),
    ...(goal.check ? checkChanges(dock, goal.check, changes) : []),
  ];
  return secretGuard(dock).maskAll(concerns);
}

/** `from` is a place on the branch. Without it they cover the whole goal. */
export function concernLines(dock: Dock, goal: Goal, from?: number): string[] {
  const entries = from === undefined ? entriesOf(dock, goal) : dock.ctx.sessionManager.getBranch().slice(from);
  return concernsOf(dock, goal, changesIn(dock, entries).own).map(({ text }) => text);
}

/** Anything that the check ran before the changes, or runs after them, counts. */
function checkChanges(dock: Dock, check: string, changes: FileChange[]): Concern[] {
  if (changes.length === 0) return [];
  const byPath = Map.groupBy(changes, ({ path }) => path);
  const now = (path: string): string => presentText(path) ?? "";
  const atStart = (path: string): string => byPath.get(path)?.[0]?.before() ?? now(path);
  const sources = [atStart, now].flatMap((read) => sourcesOf(check, realPath(dock.ctx.cwd), projectRoot(dock), read));
  return [...byPath].flatMap(([path, own]) => {
    const changed = sources.filter(
      ({ matches, part }) =>
        matches(path) &&
        part(atStart(path)) !== part(now(path)) &&
        own.some((it) => part(it.before() ?? "") !== part(it.after() ?? "")),
    );
    const [roles, { name }] = [[...new Set(changed.map(({ role }) => role))], own[0] as FileChange];
    if (roles.length === 0) return [];
    const text = `Changed what the check runs: ${quoted(dock, name)} (${oneLine(secretGuard(dock).mask(roles.join(", ")))})`;
    return [{ text, keys: roles.map((role) => `check ${name} ${role}`) }];
  });
}
