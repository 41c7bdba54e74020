// Workflows that have a name: the project's, the user's, and ours.

import { existsSync, readdirSync, statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { shortPath } from "../../lib/base/paths.ts";
import { writeWholeFile } from "../../lib/base/replace-file.ts";
import { count, listSome, messageOf, oneLine } from "../../lib/base/text.ts";
import { readUtf8 } from "../../lib/base/utf8.ts";
import { TERMINAL_COMMANDS } from "../../lib/host/commands.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { WORKFLOWS } from "../../lib/work/trust/resources.ts";
import { isTrustedByUser } from "../../lib/work/trust/trusted.ts";
import { HOW_TO_TRUST, NOT_TRUSTED } from "../../lib/work/trust/words.ts";

export const MAX_SCRIPT_BYTES = 500_000;
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u;
const NAME_RULE = "a name has up to 64 letters, digits, dots, dashes and underscores";

export interface SavedWorkflow {
  name: string;
  path: string;
  origin: "project" | "user" | "shipped";
}

export interface Commands {
  /** The workflows that are slash commands. */
  offered: ReadonlySet<string>;
  /** Makes a workflow a slash command, unless an extension or a prompt template has the name. */
  offer(name: string, description: string, needs?: string): void;
}

const nameOf = (text: string): string =>
  text.trim().toLowerCase().replace(/^\//, "").replace(/\.js$/, "").trim().replace(/\s+/g, "-");
const userFolder = (): string => join(getAgentDir(), "workflows");

/** Where a name is in several places, the project's wins, then the user's. `notes` say what was left out. */
export function listSaved(dock: Dock): { found: SavedWorkflow[]; notes: string[] } {
  const notes: string[] = [];
  const within = (folder: string, origin: SavedWorkflow["origin"]): SavedWorkflow[] => {
    try {
      const files = existsSync(folder) ? readdirSync(folder).filter((file) => /^[^.].*\.js$/i.test(file)) : [];
      return files.flatMap((file) => {
        const path = join(folder, file);
        if (NAME.test(nameOf(file))) return [{ name: nameOf(file), path, origin }];
        notes.push(`${oneLine(shortPath(path))} is left out: ${NAME_RULE}.`);
        return [];
      });
    } catch (error) {
      notes.push(`${shortPath(folder)} cannot be read: ${messageOf(error)}`);
      return [];
    }
  };
  let project = within(join(dock.ctx.cwd, WORKFLOWS), "project");
  if (project.length > 0 && !isTrustedByUser(dock)) {
    notes.push(`${WORKFLOWS} is left out. ${NOT_TRUSTED}. ${HOW_TO_TRUST}`);
    project = [];
  }
  const shipped = within(fileURLToPath(new URL("shipped", import.meta.url)), "shipped");
  const byName = new Map([...shipped, ...within(userFolder(), "user"), ...project].map((it) => [it.name, it]));
  return { found: [...byName.values()], notes };
}

export function addSavedCommands(dock: Dock, commands: Commands): void {
  for (const { name, origin } of listSaved(dock).found) {
    if (origin !== "shipped" && !TERMINAL_COMMANDS.includes(name))
      commands.offer(name, `Run the saved workflow (${origin})`);
  }
}

export function readScript({ path }: SavedWorkflow): string {
  const file = statSync(path);
  if (!file.isFile() || file.size > MAX_SCRIPT_BYTES) {
    throw new Error(`${shortPath(path)} must be a file of at most ${count(MAX_SCRIPT_BYTES, "byte")}.`);
  }
  return readUtf8(path, shortPath(path));
}

/**
 * The workflow is looked up at each run, so an edit takes effect at once, and a project that has changed since it was
 * trusted is left out.
 */
export function findSaved(dock: Dock, given: string): SavedWorkflow {
  const { found, notes } = listSaved(dock);
  const saved = found.find(({ name }) => name === nameOf(given));
  if (saved) return saved;
  const names = found.map(({ name }) => name);
  throw new Error(
    [`No workflow is named "${oneLine(given, 64)}". There are: ${listSome(names, 40)}.`, ...notes].join(" "),
  );
}

export async function save(dock: Dock, given: string, script: string): Promise<SavedWorkflow> {
  const name = nameOf(given);
  if (!NAME.test(name)) throw new Error(`"${oneLine(given, 80)}" will not do: ${NAME_RULE}.`);
  const known = listSaved(dock).found.find((saved) => saved.name === name);
  if (known) throw new Error(`${name} exists already, as ${shortPath(known.path)}. Choose another name.`);
  if (TERMINAL_COMMANDS.includes(name) || dock.pi.getCommands().some((command) => command.name === name)) {
    throw new Error(`/${name} is already a command. Choose another name.`);
  }
  const path = join(userFolder(), `${name}.js`);
  await mkdir(userFolder(), { recursive: true });
  writeWholeFile(path, script, { exclusive: true });
  return { name, path, origin: "user" };
}
