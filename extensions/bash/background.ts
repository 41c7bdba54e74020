// The jobs that the model started in this conversation. The job tool knows no others.
import type { Dock } from "../../lib/session/dock.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import type { Job } from "./job.ts";

/** The tools whose calls can leave work in the background. */
export const STARTERS = ["bash", "workflow", "swarm"];

export interface BackgroundJob {
  title: string;
  /** While it runs. */
  job?: Job;
  /** In place of `job`, for a workflow or a set of fix lanes in the background. */
  run?: Item;
  ending?: string;
}

/** By id, those since the conversation was opened. */
export function backgroundJobs(dock: Dock): Map<string, BackgroundJob> {
  return dock.service("background-jobs", () => new Map());
}

/** The workflows and sets of fix lanes that are running in the background. */
export function backgroundRuns(dock: Dock): Item[] {
  return activityOf(dock)
    .list()
    .filter(({ background }) => background);
}

/** Gives whether the model has the tool now. The user may have left it out. */
export function declareJobTool(dock: Dock): boolean {
  const tools = toolsOf(dock);
  if (!tools.own("job")) return false;
  tools.declare("job");
  return true;
}
