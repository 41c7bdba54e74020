import { existsSync, readFileSync } from "node:fs";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { openSession } from "./session.ts";
import { call } from "./world.ts";

export const isLane = ({ system }) => system.startsWith("You are one of several agents");

/** A lane that makes the call which its prompt holds as JSON, and answers with the result. */
export const callFrom = ({ first, last, turn }) => (turn === 0 ? call(...JSON.parse(first)) : last);

/** A session whose lanes follow `lane`. `run` has the model call the tool, and adds the result that the run saved. */
export async function openFlow(t, lane, options = {}) {
  const flow = await openSession(t, { features: ["workflow"], script: lane, ...options });
  async function run(script, more) {
    let asked = false;
    toolsOf(flow.dock).declare("workflow");
    flow.world.script = (request) => {
      if (isLane(request)) return lane(request);
      const reply = asked ? "ok" : call("workflow", { script, ...more });
      asked = true;
      return reply;
    };
    await flow.session.prompt("go");
    flow.world.script = lane;
    const answer = flow.results().at(-1);
    const saved = (name) => {
      const path = flow.data("workflow-runs", answer.details?.runId ?? "", name);
      return existsSync(path) ? readFileSync(path, "utf8") : undefined;
    };
    return { ...answer, result: saved("result.md") ?? JSON.parse(saved("result.json") ?? "null") };
  }
  return Object.assign(flow, { run, lanes: () => flow.requests.filter(isLane) });
}
