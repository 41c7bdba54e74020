// Checks each commit just before git makes it. A `git` at the front of the command's PATH points a commit at hooks
// in a temporary folder; they ask us, and then run the user's own. Nothing is put in any repository.
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  watch,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { messageOf } from "../../lib/base/text.ts";
import { searchPath } from "../../lib/host/programs.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { HOOK_REFUSAL } from "./prompt.ts";
import { CALL_VARIABLE, gitScript, HOOK_NAMES, hookScript, hooksSetting } from "./scripts.ts";

/** Says whether a commit of these paths may be made in that work tree. */
export type CommitCheck = (repo: string, paths: string[]) => Promise<boolean>;

/** A job may commit long after its call, so checks are kept. The commit of a call older than these is refused. */
const MAX_CHECKS = 5000;

class Hooks {
  readonly #dock: Dock;
  readonly #checks = new Map<string, CommitCheck>();
  #calls = 0;
  #folder = "";

  constructor(dock: Dock) {
    this.#dock = dock;
  }

  /**
   * `everyGit` also covers a git that is not found through PATH. The drawback is that `git config` then shows our hooks
   * folder.
   */
  envFor(check: CommitCheck, everyGit: boolean): Record<string, string> {
    if (!this.#folder || !existsSync(join(this.#folder, "bin", "git"))) this.#folder = this.#install();
    this.#checks.set(String(++this.#calls), check);
    this.#checks.delete(String(this.#calls - MAX_CHECKS));
    const settings = [process.env.GIT_CONFIG_PARAMETERS, hooksSetting(this.#folder)].filter(Boolean).join(" ");
    return {
      PATH: join(this.#folder, "bin") + delimiter + searchPath(),
      [CALL_VARIABLE]: String(this.#calls),
      ...(everyGit && { GIT_CONFIG_PARAMETERS: settings }),
    };
  }

  #install(): string {
    const folder = mkdtempSync(join(tmpdir(), "drydock-git-"));
    this.#dock.closing.addEventListener("abort", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
    for (const part of ["bin", "hooks", "mail"]) mkdirSync(join(folder, part));
    writeFileSync(join(folder, "bin", "git"), gitScript(folder), { mode: 0o700 });
    writeFileSync(join(folder, "hook"), hookScript(folder), { mode: 0o700 });
    for (const name of HOOK_NAMES) symlinkSync("../hook", join(folder, "hooks", name));
    try {
      accessSync(join(folder, "hook"), constants.X_OK);
    } catch (error) {
      throw new Error(
        `Programs cannot run from ${tmpdir()}, so commits cannot be checked. Set TMPDIR to another folder.`,
        { cause: error },
      );
    }
    const mail = join(folder, "mail");
    // A hook that gets no answer stops its commit, so a failure here lets nothing through.
    const collect = (): void => void this.#dock.hold(this.#answerRequests(mail).catch(() => {}));
    watch(mail, { persistent: false, signal: this.#dock.closing }, collect).on("error", () => {});
    return folder;
  }

  async #answerRequests(mail: string): Promise<void> {
    const asks = readdirSync(mail).filter((name) => name.endsWith(".ask"));
    await Promise.all(asks.map((name) => this.#answer(join(mail, name.slice(0, -".ask".length)))));
  }

  async #answer(request: string): Promise<void> {
    const [call = "", repo = "", ...rest] = readFileSync(`${request}.ask`, "utf8").split("\0");
    rmSync(`${request}.ask`);
    // An empty field ends each list. A path that is missing from one came from that side, and is not this commit's doing.
    const lists = [new Set<string>()];
    for (const field of rest.slice(0, -2)) {
      if (field) lists.at(-1)?.add(field);
      else lists.push(new Set());
    }
    const paths = [...(lists[0] ?? [])].filter((path) => lists.every((list) => list.has(path)));
    const check = this.#checks.get(call) ?? (() => Promise.reject(new Error("its command is not known")));
    const refusal = await check(repo, paths).then(
      (allowed) => (allowed ? "" : `${HOOK_REFUSAL}\n`),
      (error) => `pi-drydock could not check this commit: ${messageOf(error)}\n`,
    );
    writeFileSync(request, refusal);
    renameSync(request, `${request}.answer`);
  }
}

export function hooksOf(dock: Dock): Hooks {
  return dock.service("scope-hooks", () => new Hooks(dock));
}
