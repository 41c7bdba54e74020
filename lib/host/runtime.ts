// What differs between Node, Bun and pi's standalone binary, which is Bun with pi inside.

export const isBun = process.versions.bun !== undefined;

/**
 * How to run a JavaScript file of ours with no `node` on the PATH: these words, then the file, with `env` added.
 * The standalone binary is pi unless it is told to be Bun. Bun would load the bunfig.toml and .env of its folder.
 */
export const SCRIPT_RUNNER: { program: string; args: string[]; env: Record<string, string> } = {
  program: process.execPath,
  args: isBun ? ["--no-env-file", "--no-install", "--config=/dev/null"] : [],
  env: isBun ? { BUN_BE_BUN: "1", BUN_OPTIONS: "" } : {},
};

/** The same as words for a shell's `exec`. */
export function scriptRunnerWords(): string[] {
  const { program, args, env } = SCRIPT_RUNNER;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return [...(variables.length > 0 ? ["/usr/bin/env", ...variables] : []), program, ...args];
}

/** Lets the process exit while a child's pipe is open. Under Bun a child's stdin has no `unref`, and needs none. */
export function unrefPipe(pipe: object): void {
  (pipe as { unref?(): void }).unref?.();
}
