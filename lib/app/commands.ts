// What every command has in common: help, mistyped words and completions, all from its feature's help.json.
import { existsSync, readFileSync } from "node:fs";
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { checkTyped } from "../base/usage/check.ts";
import { type Completion, complete } from "../base/usage/complete.ts";
import type { Usage } from "../base/usage/usage.ts";
import { say } from "../ui/presenter.ts";
import type { CommandSpec } from "./entry.ts";

export interface Command extends CommandSpec {
  feature: string;
  name: string;
}

/** The entry `*` is for the commands that the user names, such as saved workflows. */
export function usageOf(feature: string, name: string): Usage | undefined {
  const file = new URL(`../../extensions/${feature}/help.json`, import.meta.url);
  const all: Record<string, Usage> = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  if (Object.hasOwn(all, name)) return all[name];
  return all["*"] && JSON.parse(JSON.stringify(all["*"]).replaceAll("/*", () => `/${name}`));
}

function requireUsage({ feature, name }: Command): Usage {
  const usage = usageOf(feature, name);
  if (!usage) throw new Error(`/${name} has no usage. Add it to extensions/${feature}/help.json.`);
  return usage;
}

export async function runTyped(command: Command, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const help = checkTyped(requireUsage(command), args, ctx.cwd);
  await (help ? say(ctx, help) : command.handler(args, ctx));
}

export async function completeTyped(command: Command, typed: string): Promise<Completion[] | null> {
  const usage = usageOf(command.feature, command.name);
  return usage ? complete(usage, typed, await command.moreWords?.(typed)) : null;
}
