// The tests that changes removed, skipped or emptied. All files are compared at once, so a test that moved is not lost.
import { type FileChange, presentText } from "./changes.ts";
import { isUncompiledRust } from "./rust-modules.ts";
import { type Item, mayHoldTests, testsIn } from "./test-syntax.ts";

/** With more unmatched tests than this, a test whose name and body both changed counts as removed. */
const MAX_COMPARED = 300;

export type Located = Item & { file: FileChange };

export interface LostTests {
  removed: Located[];
  skipped: Located[];
  /** They still run, and assert nothing. */
  emptied: Located[];
}

export function lostTests(changes: FileChange[]): LostTests {
  const read = changes
    .filter(({ name }) => mayHoldTests(name))
    .flatMap((file) => {
      const [before, after] = [file.before(), file.after()];
      if (before === undefined || after === undefined) return [];
      const tests = testsIn(file.name, after);
      if (!before && tests.cases.length > 0 && isUncompiledRust(file.path))
        for (const it of tests.cases) it.isIdle = true;
      return [{ file, before: testsIn(file.name, before), after: tests }];
    });
  const all = (when: "before" | "after", what: "cases" | "marks"): Located[] =>
    read.flatMap((it) => it[when][what].map((item) => ({ ...item, file: it.file })));
  // The user may have put a test back since.
  const present = new Map(read.map(({ file }) => [file.path, testsIn(file.name, presentText(file.path) ?? "")]));
  const namesakes = (items: Item[] = [], item: Item): number =>
    items.filter((it) => item.wholeFile || (it.name === item.name && canReplace(item, it))).length;
  const isGone = (item: Located): boolean => {
    const earlier = read.find(({ file }) => file === item.file)?.before.cases;
    return namesakes(present.get(item.file.path)?.cases, item) < namesakes(earlier, item);
  };
  const strongest = (items: Item[] = [], { name }: Item): number =>
    Math.max(0, ...items.filter((it) => it.name === name).map(({ strength = 0 }) => strength));
  const emptied = read.flatMap(({ file, before, after }) => {
    const now = [...after.cases, ...(present.get(file.path)?.cases ?? [])];
    return after.cases.filter((it) => strongest(now, it) < strongest(before.cases, it)).map((it) => ({ ...it, file }));
  });
  return {
    emptied,
    removed: unmatched(all("before", "cases"), all("after", "cases")).filter(isGone),
    skipped: unmatched(all("after", "marks"), all("before", "marks")).filter(
      (item) => namesakes(present.get(item.file.path)?.marks, item) > 0,
    ),
  };
}

/** A test that ran is lost if it goes where nothing runs it. */
function canReplace(item: Item, other: Item): boolean {
  return item.mark === other.mark && Boolean(item.mark || item.isIdle || !other.isIdle);
}

/** From the surest sign that two are one test to the weakest. */
const KEYS: ((item: Located) => unknown[])[] = [
  ({ file, name, body }) => [file.path, name, body],
  ({ file, name }) => [file.path, name],
  ({ name, body }) => [name, body],
  ({ name }) => [name],
  ({ body }) => [body],
];

/** The items that have no partner among the others. Each of the others is the partner of one at most. */
function unmatched(items: Located[], others: Located[]): Located[] {
  let [left, free] = [items, others];
  for (const keyOf of KEYS) {
    const key = (item: Located): string => JSON.stringify(keyOf(item));
    const partners = Map.groupBy(free, key);
    left = left.filter((item) => !take(partners.get(key(item)) ?? [], (other) => canReplace(item, other)));
    free = [...partners.values()].flat();
  }
  if (left.length > MAX_COMPARED) return left;
  return left.filter((item) => !take(free, (other) => canReplace(item, other) && followsRename(item, other)));
}

/** Removes one item that fits, and says whether there was one. */
function take(items: Located[], fits: (item: Located) => boolean): boolean {
  const at = items.findLastIndex(fits);
  if (at >= 0) items.splice(at, 1);
  return at >= 0;
}

/** Whether two bodies differ only in one identifier, as when a test is renamed with the function that it tests. */
function followsRename({ body: a }: Item, { body: b }: Item): boolean {
  if (a.length !== b.length) return false;
  const swaps = new Set(a.flatMap((word, at) => (word === b[at] ? [] : `${word} ${b[at]}`)));
  return swaps.size === 1 && /^[a-z_]\w* [a-z_]\w*$/i.test([...swaps].join());
}
