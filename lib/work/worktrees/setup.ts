// What the user's settings add to a new worktree: `drydock.swarm.copy` and `drydock.swarm.setup`.
import { cp, glob } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { isInside } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { runLaneCommand } from "./lane-command.ts";
import type { SetupContext } from "./setup-context.ts";

const TAIL_CHARS = 800;

/** `dependencies` are in the worktree already, with their links mended, and are not copied over. */
export async function applySetupSettings(dock: Dock, site: SetupContext, dependencies: string[]): Promise<void> {
  const { copy, setup } = dock.settings.swarm;
  if (copy.length > 0) await copyNamed(copy, site, dependencies);
  if (setup) await runSetup(dock, setup, site);
}

async function copyNamed(patterns: string[], { repo, path }: SetupContext, dependencies: string[]): Promise<void> {
  const leftOut = [".git", ...dependencies].map((it) => join(repo, it));
  const filter = (source: string): boolean => !leftOut.some((it) => isInside(it, source));
  const trimmed = patterns.map((pattern) => pattern.trim());
  for await (const found of glob(trimmed, { cwd: repo })) {
    const source = resolve(repo, found);
    if (source === repo || !isInside(repo, source)) {
      throw new Error(`drydock.swarm.copy names ${found}. Name only paths inside the repository.`);
    }
    const target = join(path, relative(repo, source));
    if (filter(source)) await cp(source, target, { recursive: true, force: false, verbatimSymlinks: true, filter });
  }
}

/** A project's settings may supply it, and it runs the project's scripts, so it is a lane's command like any other. */
async function runSetup(
  dock: Dock,
  command: string,
  { path: cwd, label, signal, progress, log }: SetupContext,
): Promise<void> {
  progress(`set-up: ${command}`);
  const onOutput = (text: string): void => {
    progress();
    log(text.trimEnd());
  };
  const result = await runLaneCommand(dock, { command, cwd, label, signal, onOutput });
  if (!result.ran) throw new Error(`drydock.swarm.setup was not run: ${result.reason}`);
  if (result.code === 0) return;
  const ending = result.stopped ?? `exited with code ${result.code}`;
  throw new Error(`drydock.swarm.setup ${ending}: ${oneLine(result.output.slice(-TAIL_CHARS), TAIL_CHARS)}`.trimEnd());
}
