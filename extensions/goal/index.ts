import { feature, lazy } from "../../lib/app/feature.ts";
import type { Goal } from "../../lib/domain/goal.ts";
import type { Driver } from "./driver.ts";
import { CREATE_GOAL, GET_GOAL, UPDATE_GOAL } from "./schema.ts";

const about = { name: "goal", summary: "/goal: works unattended until an objective is met" };
const tools = () => lazy(() => import("./tools.ts"));

export default feature(about, ({ pi, dock, addTool, addCommand }) => {
  let loaded: Promise<Driver> | undefined;
  const driver = (): Promise<Driver> =>
    (loaded ??= lazy(() => import("./driver.ts")).then((it) => new it.Driver(dock)));
  addTool({ ...CREATE_GOAL, execute: async (_id, request) => (await tools()).createGoal(await driver(), request) });
  addTool({ ...GET_GOAL, execute: async () => (await tools()).getGoal(await driver()) });
  addTool({
    ...UPDATE_GOAL,
    execute: async (_id, request, signal, onUpdate) =>
      (await tools()).updateGoal(await driver(), request, { signal, onUpdate }),
  });
  addCommand("goal", {
    description: "Work until an objective is met: OBJECTIVE, pause, resume, clear, check COMMAND, budget TOKENS",
    completions: ["pause", "resume", "clear", "check", "budget"],
    handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).goalCommand(await driver(), args, ctx),
  });
  let reopened = false;
  pi.on("session_start", ({ reason }) => {
    reopened = reason !== "reload";
  });
  const open = async (goal: Goal | null): Promise<void> => {
    if (goal || loaded) (await driver()).open(reopened);
    reopened = false;
  };
  // Only for its replays: the store writes the entries, because use changes without one.
  dock.state("goal", () => null, open);
});
