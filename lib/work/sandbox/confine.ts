import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { tryLstat } from "../../base/paths.ts";
import type { Dock } from "../../session/dock.ts";
import { type Backend, backendOf } from "./backend.ts";
import { withGitGuard } from "./git-guard/install.ts";
import { holdGitLink } from "./git-link.ts";
import { isUntrustedRoot } from "./lane-folders.ts";
import { cacheVariables } from "./places.ts";
import { type Plan, planFor } from "./plan.ts";
import { explain } from "./prompt.ts";
import { withRelay } from "./relayed.ts";
import { untrustedEnv, whyNotUntrusted } from "./untrusted.ts";

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Given: it is a server, to be reached from outside. Returned: it has a relay for that, which its keeper must serve. */
  relay?: boolean;
}

export interface Confined {
  command: Command;
  network: boolean;
  /** A note for the model, if this output looks like a refusal. */
  explain(output: string, failed: boolean): string | undefined;
  /** Call it when the command has ended. */
  sweep(): void;
}

/** The command as it runs in the sandbox. Nothing when none is on, or this machine has none. */
export async function confine(dock: Dock, command: Command, laneRoot?: string): Promise<Confined | undefined> {
  const plan = await planFor(dock, laneRoot);
  if (!plan) return undefined;
  const untrusted = isUntrustedRoot(laneRoot);
  const why = untrusted && (await whyNotUntrusted(dock));
  if (why) throw new Error(`The command was not run: ${why}`);
  const backend = await backendOf(dock);
  const env = untrusted ? untrustedEnv(command.env) : command.env;
  return "fix" in backend ? undefined : wrapInSandbox(backend, plan, { ...command, env });
}

export function wrapInSandbox(backend: Backend, given: Plan, command: Command): Confined {
  const relay = command.relay && !given.policy.network && process.platform === "linux";
  const { program, args, cwd } = command;
  const words = relay ? withRelay([program, ...args]) : [program, ...args];
  const { plan, env } = withGitGuard(given, command.env);
  const { policy, reserved } = plan;
  // Bubblewrap can protect only what exists. An empty `commondir` would break git, so that one is set aside afterwards.
  const sweep = (): void => {
    for (const path of reserved.absent.filter(tryLstat)) renameSync(path, `${path}.refused-${Date.now()}`);
  };
  sweep();
  if (process.platform === "linux") {
    for (const path of reserved.folders) reserve(path, () => mkdirSync(path, { recursive: true }));
    for (const path of reserved.files) reserve(path, () => writeFileSync(path, "", { flag: "a" }));
  }
  const release = holdGitLink(plan.root);
  return {
    command: {
      program: backend.program,
      args: [...backend.argumentsFor(policy, cwd), ...words],
      cwd,
      env: { ...env, ...cacheVariables(policy, env) },
      relay,
    },
    network: policy.network,
    explain: (output, failed) => explain(plan, output, failed),
    sweep() {
      release();
      sweep();
    },
  };
}

function reserve(path: string, create: () => void): void {
  try {
    if (!tryLstat(path)) create();
  } catch (error) {
    // If we are not allowed to create the path, the confined command is not allowed to either.
    if (!["EACCES", "EROFS"].includes(`${(error as NodeJS.ErrnoException).code}`)) throw error;
  }
}
