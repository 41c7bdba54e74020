// The only commands of the floor that the user may allow for good: some named subcommands of `gh` and `glab`.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isInside, realPath, tryLstat } from "../../lib/base/paths.ts";
import { hasOption, oneOf, parseOptions } from "../../lib/base/shell/options.ts";
import { fileUseOf, HARMLESS_DEVICES } from "../../lib/base/shell/reads.ts";
import { resolvedCommandsOf } from "../../lib/base/shell/walk.ts";
import type { SimpleCommand } from "../../lib/base/shell/walk-result.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { configNamesProgram } from "../../lib/work/git/config-programs.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { approvalPatternsFor } from "./approval-patterns.ts";
import { deniedFiles } from "./deny.ts";
import { applyRules } from "./rule-order.ts";
import { UNKNOWN_PROGRAM } from "./rules/risky-words.ts";
import type { RuleContext } from "./rules/types.ts";
import { FORGE_HOSTS } from "./rules/uses/forge.ts";

interface Forge {
  host: string;
  /** A list of what may be remembered, so that an alias, an extension or a new subcommand is not. */
  subcommands: RegExp;
  /** Options that take a text, which may look like anything. */
  texts: string;
  /** Options whose value is a file that is sent. */
  files: string;
  /** Options that merge, delete or push, name a host, or start another program. */
  never: string;
}

const NEVER = `--auto --auto-merge --delete-branch --delete-last --remove-source-branch --push --hostname --recover --editor --web -w`;
const FORGES: Record<string, Forge> = {
  gh: {
    host: FORGE_HOSTS.gh,
    subcommands: oneOf(`(pr|issue)_(comment|create|edit|close|reopen|lock|unlock) pr_(review|ready) issue_(pin|unpin)
      label_(create|edit) run_(rerun|cancel)`),
    texts: "-b --body -t --title",
    files: "-F --body-file -T --template",
    never: `${NEVER} -e`,
  },
  glab: {
    host: FORGE_HOSTS.glab,
    subcommands: oneOf(`(mr|issue)_(note|comment|create|update|close|reopen|subscribe|unsubscribe)
      mr_(approve|revoke|todo) label_create ci_retry`),
    texts: "-m --message -t --title -d --description",
    files: "--description-file",
    never: `${NEVER} -f --fill`,
  },
};
const MAX_SENT_BYTES = 1 << 20;

/**
 * The patterns to offer for a call that meets the floor by nothing but subcommands that may be remembered. In Auto, the
 * rest of the command line needs no pattern if the rules prove it safe.
 */
export async function forgePatternsFor(
  dock: Dock,
  facts: Facts,
  context: RuleContext,
  auto: boolean,
): Promise<string[]> {
  const { shell } = facts;
  if (!shell || !/\b(gh|glab)\b/.test(shell.command)) return [];
  const forgeOf = (words: string[]): Forge | undefined => {
    const forge = Object.hasOwn(FORGES, words[0] ?? "") ? FORGES[words[0] ?? ""] : undefined;
    return forge?.subcommands.test(words.slice(1, 3).join(" ")) ? forge : undefined;
  };
  const masked = shell.command.replace(/(?<![\w./-])(?:gh|glab)[ \t]+[a-z]+[ \t]+[a-z]+(?![\w-])/g, (found) =>
    forgeOf(found.split(/\s+/)) ? UNKNOWN_PROGRAM : found,
  );
  const walk = resolvedCommandsOf(shell);
  const rest = { ...shell, command: masked };
  const standIns = resolvedCommandsOf(rest).commands;
  if (!walk.complete || walk.assigned.length > 0 || standIns.length !== walk.commands.length) return [];
  const uses = walk.commands.filter(({ words }, at) => standIns[at]?.words[0] !== words[0]);
  const changesFiles =
    walk.redirects.some(({ writes, target }) => writes && !HARMLESS_DEVICES.test(target.text)) ||
    walk.commands.some((it) => !uses.includes(it) && it.words[0] !== "cd" && !fileUseOf(it.words).reads);
  for (const use of uses) {
    const forge = forgeOf(use.words);
    if (!forge || !isPlainUse(forge, use) || sendsSecret(dock, forge, use, changesFiles)) return [];
    if (!use.folders.every((it) => it && isInside(context.project, realPath(it)))) return [];
    // Both programs run git.
    if (!context.vouched && (await configNamesProgram(use.cwd ?? shell.cwd))) return [];
  }
  const ruling = uses.length > 0 ? await applyRules(dock, { ...facts, shell: rest }, context) : undefined;
  if (ruling?.kind !== "safe" && ruling?.kind !== "unproven") return [];
  const others = { ...shell, command: masked.replaceAll(UNKNOWN_PROGRAM, "echo") };
  const isRestSafe = auto && (await applyRules(dock, { ...facts, shell: others }, context))?.kind === "safe";
  const command = isRestSafe ? uses.map(({ words }) => words.slice(0, 3).join(" ")).join("; ") : shell.command;
  return approvalPatternsFor({ ...facts, shell: { ...shell, command } }, context.project);
}

function isPlainUse({ host, texts, files, never }: Forge, { words, args, wrappers, fed }: SimpleCommand): boolean {
  const valued = `${texts} ${files} -R --repo`;
  const own = words
    .slice(3)
    .filter((_, at) => !texts.split(" ").includes(words[at + 2] ?? "") || !isText(words[at + 3]));
  const { operands, values } = parseOptions(words.slice(3), valued);
  const isHere = (place: string): boolean =>
    place.startsWith(`https://${host}/`) || place.startsWith(`${host}/`) || !/:|^[^/]*\.[^/]*\/.*\//.test(place);
  const repositories = values.filter(({ option }) => /^(-R|--repo)$/.test(option)).map(({ value }) => value);
  // To gh the first of three parts is a host, whether or not it has a dot.
  const hasHostPart = (name: string): boolean =>
    host === FORGE_HOSTS.gh && !name.startsWith(`${host}/`) && /^[^/:]+\/.+\//.test(name);
  return (
    !fed &&
    args.every(({ known, computed, glob }) => known && !computed && !glob) &&
    wrappers.every(({ settings }) => settings.length === 0) &&
    !hasOption(own, words[2] === "close" ? `${never} -d` : never, valued) &&
    [...operands.filter((it) => it.includes("://")), ...repositories].every(isHere) &&
    !repositories.some(hasHostPart)
  );
}

/** A text may start with a dash, as a list does. */
const isText = (word = ""): boolean => /\s/.test(word);

/** A file that cannot be looked at beforehand, such as standard input or one that the line writes, may hold a secret. */
function sendsSecret(
  dock: Dock,
  { texts, files }: Forge,
  { words, folders }: SimpleCommand,
  changesFiles: boolean,
): boolean {
  const guard = secretGuard(dock);
  const denied = deniedFiles(dock);
  const isSecret = (path: string): boolean => {
    const entry = tryLstat(realPath(path));
    if (!entry?.isFile() || entry.size > MAX_SENT_BYTES || /^\/(dev|proc)\//.test(path) || denied?.(path)) return true;
    return guard.find(readFileSync(path, "utf8")).length > 0;
  };
  const sent = parseOptions(words.slice(3), `${texts} ${files}`).values.filter(({ option }) =>
    files.split(" ").includes(option),
  );
  return (
    guard.find(words.join(" ")).length > 0 ||
    sent.some(({ value }) => changesFiles || value === "-" || folders.some((it) => !it || isSecret(resolve(it, value))))
  );
}
