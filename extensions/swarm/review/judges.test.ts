import assert from "node:assert/strict";
import { test } from "node:test";
import { openSession } from "../../../test/support/session.ts";
import { asked, finding, savedReport } from "../../../test/support/swarm.ts";
import { call, roleOf, verdicts } from "../../../test/support/world.ts";

const UNMOUNT = "Unmount clears the render cache of the wrong component";
const V_ONCE = "v-once in slot content clears the wrong component's render cache";
const KEPT_APART = "Teleport clears the render cache of the wrong component";
const OTHER_DEFECT = "parentComponent.renderCache is null";
const REFUTED = "Suspense clears the render cache of the wrong component";
const PLACE = { file: "renderer.js", line: 1 };

test("a defect that two judges move to one line is shown once, and the others on that line stay apart", async (t) => {
  // Nine candidates in each of two files are too many for one judge.
  const nineIn = (file, titles) =>
    Array.from({ length: 9 }, (_, at) => finding(titles[at] ?? `filler${at}`, { file, line: at + 1 }));
  const findings = [...nineIn("a.js", [UNMOUNT, KEPT_APART]), ...nineIn("b.js", [REFUTED, OTHER_DEFECT, V_ONCE])];
  const rulings = {
    [UNMOUNT]: { ...PLACE, verdict: "PLAUSIBLE", severity: "critical" },
    [V_ONCE]: PLACE,
    [KEPT_APART]: PLACE,
    [OTHER_DEFECT]: PLACE,
  };
  const pi = await openSession(t, {
    committed: { "renderer.js": "parentComponent.renderCache[cacheIndex] = undefined;\n" },
    changed: { "a.js": "a();\n".repeat(9), "b.js": "b();\n".repeat(9) },
    script: (request) =>
      roleOf(request) === "finder"
        ? call("submit", { findings })
        : verdicts(request, ({ title }) => rulings[title] ?? { ...PLACE, verdict: "REFUTED" }),
  });
  await pi.command("/swarm review");

  assert.equal(asked(pi, "judge").length, 2);
  const { runId } = pi.session.messages.findLast(({ details }) => details?.runId).details;
  const open = savedReport(pi, runId).findings.filter(({ verdict }) => verdict !== "REFUTED");
  assert.deepEqual(
    open.map(({ title, verdict, severity }) => [title, verdict, severity]),
    [
      [V_ONCE, "CONFIRMED", "critical"],
      [KEPT_APART, "CONFIRMED", "high"],
      [OTHER_DEFECT, "CONFIRMED", "high"],
    ],
  );
  assert.deepEqual(new Set(open[0].duplicates.map(({ title }) => title)), new Set([UNMOUNT, V_ONCE]));
});
