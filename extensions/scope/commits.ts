// Junk and out-of-scope files on their way into a commit.
import { join } from "node:path";
import { isInside } from "../../lib/base/paths.ts";
import { listSome, oneLine } from "../../lib/base/text.ts";
import { junkAmong } from "../../lib/domain/junk.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { commitStopped, staged, wouldCommit } from "./prompt.ts";

const ALLOW = "Allow once";

export interface CommitContext {
  root: string;
  /** Of an absolute path. None without a scope. */
  inScope?: (path: string) => boolean;
}

export function shortList(files: string[]): string {
  return oneLine(listSome(files, 8), 800);
}

/** For a question: the user agrees to every file. */
export function wholeList(files: string[]): string {
  return oneLine(files.join(", "), Infinity);
}

export function warn(dock: Dock, { lane }: Pick<Facts, "lane">, text: string): void {
  if (dock.closing.aborted) return;
  const line = lane ? `Lane ${oneLine(lane.label, 40)}: ${text}` : text;
  void say(dock.ctx, line, "warning");
}

/** The commits of one call. */
export class Commits {
  /** What the user has allowed for this call. */
  readonly #allowed = new Set<string>();
  readonly #notes: string[] = [];
  readonly #dock: Dock;
  readonly #place: CommitContext;
  readonly #origin: Pick<Facts, "lane">;

  constructor(dock: Dock, place: CommitContext, { lane }: Facts) {
    this.#dock = dock;
    this.#place = place;
    this.#origin = { lane };
  }

  /** Names each path that should not be committed, with the reason. */
  async unwanted(repo: string, paths: string[]): Promise<string[]> {
    const { root, inScope } = this.#place;
    const junk = new Set(await junkAmong(repo, paths, this.#dock.settings.scope.junk));
    const isOutside = (path: string): boolean => isInside(root, repo) && inScope?.(join(repo, path)) === false;
    return paths
      .flatMap((path) => (junk.has(path) ? `${path} (junk)` : isOutside(path) ? `${path} (out of scope)` : []))
      .filter((file) => !this.#allowed.has(file));
  }

  allow(files: string[]): void {
    for (const file of files) this.#allowed.add(file);
  }

  /** git is about to make this commit, and waits for the answer. */
  async mayCommit(repo: string, paths: string[], signal?: AbortSignal): Promise<boolean> {
    const files = await this.unwanted(repo, paths);
    if (files.length === 0) return true;
    const { lane } = this.#origin;
    const title = `Allow this commit${lane ? ` in lane ${oneLine(lane.label, 40)}` : ""}?\n${wouldCommit(wholeList(files))}`;
    const answer =
      this.#dock.ctx.hasUI &&
      (await queueDialog(this.#dock, signal, (ui, signal) =>
        ui.select(title, [ALLOW, "Reject"], { signal, blockedKind: "permission" }),
      ));
    if (answer === ALLOW) {
      this.allow(files);
      return true;
    }
    this.#notes.push(commitStopped(files));
    warn(this.#dock, this.#origin, `Stopped a commit of ${shortList(files)}.`);
    return false;
  }

  /** Warns only of files that this call staged. What was staged before it is checked when it is committed. */
  async noteStaged(repo: string, before: Map<string, string>, after: Map<string, string>): Promise<void> {
    const paths = [...after].flatMap(([path, id]) => (before.get(path) === id ? [] : path));
    const files = await this.unwanted(repo, paths);
    if (files.length === 0 || this.#notes.includes(commitStopped(files))) return;
    this.#notes.push(staged(files));
    warn(this.#dock, this.#origin, `Staged ${shortList(files)}.`);
  }

  takeNotes(): string[] {
    return this.#notes.splice(0);
  }
}
