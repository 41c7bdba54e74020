import assert from "node:assert/strict";
import { test } from "node:test";
import { toCandidates } from "./findings.ts";

const source = 'const rows = db.query("SELECT * FROM users WHERE id = " + userId);';
const seen = (angle, [title, scenario], more = {}) => ({
  ...{ file: "db.js", line: 10, severity: "high", source, quote: "" },
  ...{ lane: angle, angles: [angle], duplicates: [], title, scenario, ...more },
});

// Model-labelled: each list is one defect, as different reviewers might word it.
const DEFECTS = [
  [
    ["SQL injection through userId", "An attacker passes 1 OR 1=1 as userId and reads every user."],
    ["userId concatenated into SQL allows injection", "A crafted id such as 1 OR 1=1 returns all users."],
    ["Query built by concatenation", "An attacker injects SQL by passing 1 OR 1=1."],
  ],
  [
    ["Missing await on db.query", "rows is a promise, so rows.length is undefined and the lookup finds nobody."],
    ["db.query is not awaited", "The promise is treated as an array and the lookup finds nobody."],
  ],
  [
    ["Missing null check", "With no session, userId is null and the query throws."],
    ["Null userId is not checked", "A logged-out visitor has a null id."],
  ],
  [["Missing bounds check", "A negative id selects the sentinel row."]],
  [["SELECT * loads the avatar blob", "Each lookup transfers a megabyte that nobody reads."]],
];
const ANGLES = ["correctness", "cross-file", "conventions"];

test("one defect seen from several angles is one candidate, and other defects on its line stay apart", () => {
  const sightings = DEFECTS.flatMap((wordings) => wordings.map((words, n) => seen(ANGLES[n], words)));
  const groups = toCandidates(sightings).map(({ title, duplicates }) => [title, ...duplicates.map((it) => it.title)]);
  assert.deepEqual(
    groups,
    DEFECTS.map((wordings) => wordings.map(([title]) => title)),
  );
});

test("no two different defects merge, whichever angles saw them", () => {
  for (const [n, wordings] of DEFECTS.entries()) {
    for (const other of DEFECTS.slice(n + 1).flat()) {
      for (const words of wordings) {
        assert.equal(toCandidates([seen("reuse", words), seen("altitude", other)]).length, 2, `${words} / ${other}`);
      }
    }
  }
});

test("the same words merge on nearby lines, and not far apart or in another file", () => {
  const [[words]] = DEFECTS;
  const count = (more) => toCandidates([seen("reuse", words), seen("altitude", words, more)]).length;
  assert.deepEqual([count({ line: 12 }), count({ line: 40 }), count({ file: "other.js" })], [1, 2, 2]);
});

test("a merged candidate has the worst severity that anyone gave it", () => {
  const [[first, second]] = DEFECTS;
  const [merged] = toCandidates([
    seen("reuse", first, { severity: "low" }),
    seen("altitude", second, { severity: "critical" }),
  ]);
  assert.deepEqual([merged.severity, merged.angles], ["critical", ["altitude", "reuse"]]);
});
