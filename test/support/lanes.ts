// A run of lanes in a real pi session, with no feature around it.
import { mkdirSync } from "node:fs";
import { Type } from "typebox";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { widgetRows } from "../../lib/work/activity/rows.ts";
import { piEngine } from "../../lib/work/lanes/pi-engine.ts";
import { LaneRun } from "../../lib/work/lanes/run.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { openSession } from "./session.ts";
import { call } from "./world.ts";

export const ANSWER = Type.Object({ said: Type.String() });
export const SUBMIT = call("submit", { said: "done" });

/** `options` are those of `openSession`. A lane's label is its prompt. */
export async function openLanes(t, options = {}) {
  const pi = await openSession(t, { features: ["permissions"], ...options });
  const folder = pi.data("lanes");
  mkdirSync(folder, { recursive: true });
  const engine = piEngine(await resolveModel(pi.dock.ctx));
  const start = (more = {}) => {
    const run = new LaneRun(pi.dock, { source: "test", title: "test", engine, width: 4, folder, ...more });
    pi.cleanup(() => {
      run.stop();
      run.close();
    });
    const lane = (prompt, spec = {}) =>
      run.lane({ label: prompt, role: "You test.", prompt, cwd: pi.cwd, access: "read", schema: ANSWER, ...spec });
    return { run, lane };
  };
  const widget = () =>
    widgetRows(activityOf(pi.dock).list(), Date.now())
      .map(({ text }) => text)
      .join("\n");
  return Object.assign(pi, { start, widget });
}
