// Reads the journey's pull request.

import { setTimeout as sleep } from "node:timers/promises";
import type { Gh } from "../../../lib/domain/github/gh.ts";
import { type PullState, readPullState } from "../../../lib/domain/github/pull-state.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { reachGitHub } from "../github.ts";
import type { Run } from "../run.ts";
import { digest } from "../saved.ts";
import { type Ask, asksOf } from "./asks.ts";

/** GitHub takes a moment to see a push, and to compute whether it conflicts. */
const PAUSES_MS = [500, 1500, 3000, 5000, 10_000, 10_000];

/** Somebody has pushed to the pull request, or merged or closed it, while a stage was at work on it. */
export class Overtaken extends Error {}

export interface Look {
  gh: Gh;
  pull: PullState;
  asks: Ask[];
}

export interface Clock {
  now(): number;
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

/** All waiting for GitHub goes through it, so that a day can be simulated. */
export function clockOf(dock: Dock): Clock {
  return dock.service(
    "ship-clock",
    (): Clock => ({ now: Date.now, sleep: (ms, signal) => sleep(ms, undefined, { signal }) }),
  );
}

export async function lookOnce({ dock, journey, signal }: Run): Promise<Look> {
  const gh = await reachGitHub(dock, journey.root, signal);
  const pull = await readPullState(gh, `${journey.pr?.url}`);
  return { gh, pull, asks: asksOf(pull, dock.settings.ship.bots, journey.watch?.replied) };
}

/** Throws unless the pull request is open and at the commit that we pushed. `mergeable` may still be unknown. */
export async function lookAtOurs(run: Run): Promise<Look> {
  const { pr, pushed } = run.journey;
  let look = await lookOnce(run);
  for (const pause of PAUSES_MS) {
    if (look.pull.state !== "OPEN" || (look.pull.mergeable !== "UNKNOWN" && look.pull.headRefOid === pushed)) break;
    await clockOf(run.dock).sleep(pause, run.signal);
    look = await lookOnce(run);
  }
  if (look.pull.state !== "OPEN") throw new Overtaken(`${pr?.url} was ${look.pull.state.toLowerCase()}.`);
  if (look.pull.headRefOid !== pushed)
    throw new Overtaken("The remote branch is no longer at our commit. Pull it, or take it up with /ship watch.");
  return look;
}

/** Why GitHub wants the base merged in, if it does. */
export function baseDemand({ mergeable, mergeStateStatus, baseRefName }: PullState): string | undefined {
  if (mergeable === "CONFLICTING" || mergeStateStatus === "DIRTY") return `It conflicts with ${baseRefName}`;
  return mergeStateStatus === "BEHIND" ? `It is held back as behind ${baseRefName}` : undefined;
}

/** It changes when there may be something to do, or something new to say. */
export function digestOfLook({ pull, asks }: Look): string {
  const { headRefOid, baseRefName, isDraft, mergeable, mergeStateStatus, reviewDecision } = pull;
  const facts = [headRefOid, baseRefName, isDraft, mergeable, mergeStateStatus, reviewDecision];
  return digest(JSON.stringify([facts, asks.map(({ key }) => key), pull.threads.length]));
}
