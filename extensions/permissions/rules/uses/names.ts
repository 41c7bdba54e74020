// What the name of a script, task or file says about it.
import { oneOf } from "../../../../lib/base/shell/options.ts";
import type { Use } from "../types.ts";

const CHECKS =
  oneOf(`(run|unit|doc)?tests? specs? e2e build assemble compile lint\\w* format fmt (type)?check types? typing tsc
  coverage cov verify validate bench(mark)?s? generate gen codegen`);
/** A name that starts with one of these only tries the thing that it goes on to name. */
const TRIES = oneOf("(run)?tests? specs? lint check verify validate repro\\w* debug");
const SHIPS = oneOf("(pre|post|re|un)?(deploy|publish)");
/** These also name a kind of build, as in `build:release`. */
const CHANGES =
  oneOf(`(pre|post)?release migrate migrations? rollback rollout push upload ship promote provision seed backfill
  drop reset wipe purge destroy teardown nuke truncate`);

export const SHIPPING: Use = { kind: "floor", reason: "network", rule: "deploy-script" };

/** The words of a name such as `db:dropAll`, in lower case. */
export function partsOf(name: string): string[] {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

/** Whether the name says that it deploys, publishes, releases or migrates. */
export function namesShipping(name: string): boolean {
  const parts = partsOf(name);
  const [first = ""] = parts;
  if (TRIES.test(first) && !parts.includes("and")) return false;
  const builds = (CHECKS.test(first) || /^(test|spec)$/.test(parts.at(-1) ?? "")) && !parts.includes("and");
  return parts.some((part) => SHIPS.test(part) || (CHANGES.test(part) && !(builds && !/^(push|upload)$/.test(part))));
}

/** Whether the name says that it tests, builds, lints, formats or checks types. */
export function namesCheck(name: string): boolean {
  return partsOf(name).some((part) => CHECKS.test(part)) && !namesShipping(name);
}
