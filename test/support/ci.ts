// A session whose project is pushed to the stand-in GitHub, and whose CI is polled quickly.
import assert from "node:assert/strict";
import { Value } from "typebox/value";
import { waitsOf } from "../../extensions/ci/wait.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { callTool } from "../../lib/work/gate/permit.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { githubWorld } from "./github.ts";
import { openSession } from "./session.ts";
import { until } from "./world.ts";

export function addRun({ github, commit }, id, state, more) {
  const run = { id, name: `Flow ${id}`, state, commit, branch: "main", ...more };
  github.runs.push(run);
  return run;
}

/** A session with the ci tool, whose every report is checked against its schema. */
export async function openCi(t, options = {}) {
  const pi = await openSession(t, { world: await githubWorld(t, options), features: options.features ?? ["ci"] });
  const pace = Object.assign(waitsOf(pi.dock).pace, { firstPauseMs: 10, longestPauseMs: 20 });
  const ci = async (action, runId) => {
    const answer = await callTool(pi.dock, "ci", { action, runId });
    assert.deepEqual([...Value.Errors(toolsOf(pi.dock).own("ci").definition.outputSchema, answer.data)], []);
    return answer;
  };
  const asked = (pattern) => pi.github.requests.filter(({ method, url }) => pattern.test(`${method} ${url}`));
  return Object.assign(pi, {
    ci,
    pace,
    asked,
    run: (...args) => addRun(pi, ...args),
    commitMore: () => pi.git("commit", "--allow-empty", "-m", "More"),
    polls: (n) => ((from) => until(() => asked(/head_sha/).length >= from + n))(asked(/head_sha/).length),
    /** Starts a wait as code would. */
    async wait(runId) {
      return { ended: activityOf(pi.dock).ended((await ci("wait", runId)).data.waitId, { take: true }) };
    },
  });
}
