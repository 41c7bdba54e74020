// The branch's pull request, and the checks that its base requires.

import { messageOf } from "../../lib/base/text.ts";
import { apiPath, get, list } from "../../lib/domain/github/api.ts";
import { isUnreadable } from "../../lib/domain/github/faults.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import { headLabel, type Pull, pullsFrom } from "../../lib/domain/github/pulls.ts";
import { defaultBranch, remotesOf } from "../../lib/work/git/repo.ts";
import type { Check } from "./runs.ts";
import type { Target } from "./target.ts";

export interface RequiredCheck {
  name: string;
  /** Only this app's check counts. */
  appId?: number | null;
}

export interface Rules {
  pull?: Pull;
  /** The pull request's base, else the default branch. None on that branch itself. */
  base?: string;
  required: RequiredCheck[];
  /** What could not be read. */
  notes: string[];
}

interface Ruleset {
  type: string;
  parameters?: { required_status_checks?: { context: string; integration_id?: number | null }[] };
}

interface Protected {
  protection?: {
    required_status_checks?: {
      enforcement_level?: string;
      contexts?: string[];
      checks?: { context: string; app_id: number | null }[];
    };
  };
}

export function satisfies(check: Check, { name, appId }: RequiredCheck): boolean {
  // -1 is any app, and a commit status does not say which app set it.
  return check.context === name && (!appId || appId === -1 || !check.appId || check.appId === appId);
}

export function isRequired({ required }: Rules, check: Check): boolean {
  return required.some((it) => satisfies(check, it));
}

/** What cannot be read only means that no check is known to be required. */
export async function readRules(gh: Gh, { branch, remote = "origin" }: Target): Promise<Rules> {
  const notes: string[] = [];
  const read = <T>(what: string, reply: Promise<T>): Promise<T | undefined> =>
    reply.catch((error) => {
      if (!isUnreadable(error)) throw error;
      notes.push(`${what} could not be read, so a required check may be unknown. ${messageOf(error)}`);
      return undefined;
    });
  const usual = await defaultBranchName(gh.cwd);
  const pulls = branch ? await read("Pull requests", openPulls(gh, remote, branch)) : [];
  const pull = pulls?.find(({ base }) => base.ref === usual) ?? pulls?.[0];
  if (!pull) return { base: branch === usual ? undefined : usual, required: [], notes };
  const base = pull.base.ref;
  const rulesets = await read("Rulesets", list<Ruleset>(gh, apiPath`rules/branches/${base}`));
  const classic = await read("Branch protection", get<Protected>(gh, apiPath`branches/${base}`));
  return { pull, base, required: [...requiredByRulesets(rulesets ?? []), ...requiredByProtection(classic)], notes };
}

async function openPulls(gh: Gh, remote: string, branch: string): Promise<Pull[]> {
  return pullsFrom(gh, await headLabel(gh, remote, branch), "open");
}

async function defaultBranchName(root: string): Promise<string | undefined> {
  const name = await defaultBranch(root);
  const remote = (await remotesOf(root)).find((it) => name?.startsWith(`${it}/`));
  return remote ? name?.slice(remote.length + 1) : name;
}

function requiredByRulesets(rules: Ruleset[]): RequiredCheck[] {
  return rules
    .flatMap(({ type, parameters }) => (type === "required_status_checks" && parameters?.required_status_checks) || [])
    .map(({ context, integration_id }) => ({ name: context, appId: integration_id }));
}

function requiredByProtection(branch: Protected | undefined): RequiredCheck[] {
  const { enforcement_level: level, contexts = [], checks = [] } = branch?.protection?.required_status_checks ?? {};
  if (level === "off") return [];
  return [...contexts.map((name) => ({ name })), ...checks.map((it) => ({ name: it.context, appId: it.app_id }))];
}
