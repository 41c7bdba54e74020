// What review, proof and fix runs share: engine, width, and a folder in DATA.

import { mkdir } from "node:fs/promises";
import { lazy } from "../../lib/base/lazy.ts";
import { oneLine } from "../../lib/base/text.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { piEngine } from "../../lib/work/lanes/pi-engine.ts";
import { expireLogs, newRunId } from "../../lib/work/lanes/records.ts";
import { type Caller, LaneRun } from "../../lib/work/lanes/run.ts";
import type { Engine } from "../../lib/work/lanes/types.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { endStarting } from "./starting.ts";

export const SOURCE = "swarm";
const MAX_WIDTH = 64;

export interface SwarmRun {
  id: string;
  folder: string;
  lanes: LaneRun;
}

/** Nothing stands for the conversation's model. */
export function modelName(dock: Dock, model?: string, swarm = dock.settings.swarm): string | undefined {
  return model?.trim() || process.env.PI_SWARM_MODEL?.trim() || swarm.model;
}

export async function chooseEngine(dock: Dock, model?: string, swarm = dock.settings.swarm): Promise<Engine> {
  const name = modelName(dock, model, swarm);
  if (swarm.engine !== "codex") return piEngine(await resolveModel(dock.ctx, name));
  return (await lazy(() => import("../../lib/work/lanes/codex-engine.ts"))).codexEngine(name);
}

function width(dock: Dock): number {
  const given = process.env.PI_SWARM_CONCURRENCY?.trim();
  if (!given) return dock.settings.swarm.concurrency;
  if (/^\d+$/.test(given) && +given >= 1 && +given <= MAX_WIDTH) return +given;
  throw new Error(`PI_SWARM_CONCURRENCY is "${oneLine(given, 40)}". Set it to a whole number from 1 to ${MAX_WIDTH}.`);
}

/** Lists a run as pending while `work` runs. */
export async function withRun<T>(
  dock: Dock,
  options: { action: "review" | "prove" | "fix"; engine: Engine; budget?: number } & Caller,
  work: (run: SwarmRun) => Promise<T>,
): Promise<T> {
  const { action, ...rest } = options;
  const id = newRunId(action);
  const folder = dataPath("swarm", id);
  const lanes = new LaneRun(dock, { ...rest, source: SOURCE, title: `swarm ${action}`, width: width(dock), folder });
  endStarting(dock);
  let failed = false;
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const result = await work({ id, folder, lanes });
    await expireLogs(dataPath("swarm")).catch(() => {});
    return result;
  } catch (error) {
    failed = !lanes.signal.aborted;
    throw error;
  } finally {
    lanes.close(failed ? "failed" : undefined);
  }
}
