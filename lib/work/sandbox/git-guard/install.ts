// Puts guard.mjs in front of a confined command's git.
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { isInside, tryLstat } from "../../../base/paths.ts";
import { singleQuoted } from "../../../base/shell/quote.ts";
import { dataPath } from "../../../host/data-path.ts";
import { scriptRunnerWords } from "../../../host/runtime.ts";
import type { Plan } from "../plan.ts";
import { accessTo, layersOf } from "../policy.ts";
import { gitFoldersOf } from "../project.ts";

/** Subcommands that write no tracked file, and so need not wait for Node. */
const PASSING =
  `status diff log show add commit config rev-parse rev-list ls-files ls-tree cat-file branch tag grep blame
  fetch push remote describe merge-base for-each-ref symbolic-ref check-ignore init clone version`.split(/\s+/);

const SCRIPT = `#!/bin/sh
home=\${0%/*} rest=$PATH: kept=
while [ -n "$rest" ]; do
  [ "\${rest%%:*}" = "$home" ] || kept=$kept\${rest%%:*}:
  rest=\${rest#*:}
done
PATH=\${kept%:} value=
for word do
  if [ -n "$value" ]; then value=; continue; fi
  case $word in
    -c | -C | --git-dir | --work-tree | --namespace | --config-env) value=1 ;;
    -*) ;;
    ${PASSING.join(" | ")}) break ;;
    *) exec ${scriptRunnerWords().map(singleQuoted).join(" ")} "$home/guard.mjs" "$@" ;;
  esac
done
exec git "$@"
`;

/** The plan and variables with the guard in place. Both stay as they are where git cannot change the work tree. */
export function withGitGuard(plan: Plan, env: NodeJS.ProcessEnv): { plan: Plan; env: NodeJS.ProcessEnv } {
  const { policy, root, isLane } = plan;
  const layers = layersOf(policy);
  const git = gitFoldersOf(root);
  if (isLane || !git || accessTo(layers, root) !== "write") return { plan, env };
  const guarded = layers
    .filter(({ path, access }) => access !== "write" && isInside(root, path) && !isInside(git.common, path))
    .map(({ path }) => path);
  const folder = installed();
  return {
    plan: { ...plan, policy: { ...policy, readable: [...policy.readable, folder] } },
    env: { ...env, PATH: folder + delimiter + (env.PATH ?? ""), DRYDOCK_PROTECTED: JSON.stringify(guarded) },
  };
}

/** The files are copied, because the sandbox may hide this package, or let commands write to it. */
function installed(): string {
  const files = ["guard.mjs", "changes.mjs"].map((name) => [
    name,
    readFileSync(new URL(name, import.meta.url), "utf8"),
  ]);
  files.push(["git", SCRIPT]);
  const folder = dataPath("drydock", "git-guard", createHash("sha256").update(files.join()).digest("hex").slice(0, 16));
  if (tryLstat(folder)) return folder;
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${folder}-`);
  try {
    for (const [name = "", text = ""] of files) writeFileSync(join(draft, name), text, { mode: 0o700 });
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another pi may have been first.
    if (!tryLstat(folder)) throw error;
  }
  return folder;
}
