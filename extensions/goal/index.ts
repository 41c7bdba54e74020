import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { Driver } from "./driver.ts";
import type { CreateRequest, DECLARATION, UpdateRequest } from "./schema.ts";

const load = loader<{
  command: typeof import("./command.ts");
  driver: typeof import("./driver.ts");
  tools: typeof import("./tools.ts");
}>(import.meta.url);
const { CREATE_GOAL, GET_GOAL, UPDATE_GOAL } = declaration as unknown as typeof DECLARATION;
const about = { name: "goal", job: "run", summary: "/goal: works unattended until an objective is met" };
const words = (it: Partial<CreateRequest & UpdateRequest>) => [it.objective, it.steps && "steps", it.status, it.reason];
const shared = {
  effects: () => ({}), // The check passes the gate by itself, as a bash call, when it is about to run.
  drawing: { words, tags: ["output"], prose: ["findings"] },
};

export default feature(about, ({ pi, dock, addTool, addCommand, addReport }) => {
  let loaded: Promise<Driver> | undefined;
  const driver = (): Promise<Driver> => (loaded ??= load("driver").then((it) => new it.Driver(dock)));
  addTool({
    ...CREATE_GOAL,
    ...shared,
    execute: async (_id, request) => (await load("tools")).createGoal(await driver(), request),
  });
  addTool({ ...GET_GOAL, ...shared, execute: async () => (await load("tools")).getGoal(await driver()) });
  addTool({
    ...UPDATE_GOAL,
    ...shared,
    execute: async (_id, request, signal, onUpdate) =>
      (await load("tools")).updateGoal(await driver(), request, { signal, onUpdate }),
  });
  addCommand("goal", {
    description: "Work until an objective is met",
    handler: async (args, ctx) => (await load("command")).goalCommand(await driver(), args, ctx),
  });
  addReport("goal-receipt", { routine: /^- Files changed.{200}/ });
  const start = { reopened: false };
  pi.on("session_start", ({ reason }) => void Object.assign(start, { reopened: reason !== "reload" }));
  const open = async (): Promise<void> => {
    const types = dock.ctx.sessionManager.getBranch().map((it) => it.type === "custom" && it.customType);
    if (loaded || types.includes("drydock:goal")) (await driver()).open(start.reopened);
    start.reopened = false;
  };
  // This only tells us when a branch is opened. GoalStore writes the entries itself, since tokens and time change between them.
  dock.state("goal", () => null, open);
});
