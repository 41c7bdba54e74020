// The out-of-scope changes of this conversation that are not undone. Their contents are in the checkpoints' store.
import { basename } from "node:path";
import type { ByteString } from "../../lib/base/byte-string.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { sha256Of } from "../../lib/work/checkpoints/contents.ts";
import { Overlaps, type Step } from "../../lib/work/checkpoints/overlap.ts";
import { foldersOf } from "../../lib/work/checkpoints/restore-plan.ts";
import { netChanges, now } from "../../lib/work/checkpoints/state.ts";
import type { PathChange, State } from "../../lib/work/checkpoints/types.ts";
import type { Span } from "../../lib/work/checkpoints/watch.ts";

const EMPTY = sha256Of(Buffer.alloc(0));

export interface Stray {
  /** The work tree that it is in, which may be a lane's. */
  root: string;
  /** From before the latest series of commands that nobody else's change interrupts. */
  change: PathChange;
  /** The other half of the move that brought it here. That is taken back with it, wherever it lies. */
  sources: PathChange[];
}

export type ChangeTests = Record<"isOutside" | "isJunk", (change: PathChange) => boolean>;

/** Whether the change is only of a folder's presence or mode. What is in the folder has changes of its own. */
export function isFolderChange({ before, after }: PathChange): boolean {
  return [before, after].every(({ kind }) => kind === "folder" || kind === "absent");
}

export class Strays {
  readonly #overlaps = new Overlaps();
  readonly #byPath = new Map<ByteString, Omit<Stray, "change"> & { steps: Step[] }>();
  /** What the same and later commands replaced within the scope. A stray may be all that is left of it. */
  #staying: PathChange[] = [];

  get staying(): PathChange[] {
    return this.#staying;
  }

  all(): Stray[] {
    return [...this.#byPath.values()].flatMap(({ steps, ...rest }) => {
      const change = netChanges(steps.toSorted((a, b) => a.to - b.to)).at(-1);
      return change ? [{ ...rest, change }] : [];
    });
  }

  /** Gives the out-of-scope changes of the span that no other call has reported. */
  add(root: string, { changes, from, to }: Span, { isOutside, isJunk }: ChangeTests): PathChange[] {
    const steps = changes.flatMap((change) => this.#overlaps.add({ ...change, from, to }));
    const outside = new Set(steps.filter(isOutside));
    const foldersRound = (some: Step[]): Set<ByteString> =>
      new Set(some.filter((step) => !isFolderChange(step)).flatMap(({ path }) => foldersOf(path)));
    const inside = steps.filter((step) => !outside.has(step));
    const [roundStrays, roundOthers] = [foldersRound([...outside]), foldersRound(inside)];
    // A folder that came or went only with files of the scope belongs to them.
    const strays = [...outside].filter(
      (step) => !isFolderChange(step) || roundStrays.has(step.path) || !roundOthers.has(step.path),
    );
    const sourceOf = sourceFinder(steps, isJunk);
    for (const step of strays) {
      const source = sourceOf(step);
      const known = this.#byPath.get(step.path) ?? { root, steps: [], sources: [] };
      // A stray that moves on still leads back to where it first came from.
      const movesOn = source && outside.has(source) && source.before.kind !== "unheld";
      const sources = movesOn ? this.#byPath.get(source.path)?.sources : source && [source];
      known.sources = [...known.sources, ...(sources ?? [])];
      known.steps.push(step);
      this.#byPath.set(step.path, known);
    }
    if (this.#byPath.size > 0) this.#staying = this.#staying.concat(inside.filter((it) => it.before.kind !== "absent"));
    return strays;
  }

  /** A background job that ends later is not to report what an undo wrote. */
  noteUndo(written: PathChange[]): void {
    const to = now();
    for (const change of written) this.#overlaps.add({ ...change, from: to - 0.001, to });
  }

  /** What was recorded after the moment `upTo` stays. */
  forget(paths: ByteString[], upTo: number): void {
    for (const path of paths) {
      if (this.#byPath.get(path)?.steps.every(({ to }) => to <= upTo)) this.#byPath.delete(path);
    }
    if (this.#byPath.size === 0) this.#staying = [];
  }
}

/**
 * A move is known by the file's inode, else by a deleted file of the same content or name. And where a thing was deleted
 * of which we have no copy, any new file may be its archive.
 */
function sourceFinder(steps: Step[], isJunk: ChangeTests["isJunk"]): (arrival: Step) => Step | undefined {
  const contentOf = (state: State): string | undefined => (state.kind === "file" ? state.sha256 : undefined);
  const deleted = steps.filter((step) => step.after.kind === "absent" && !isFolderChange(step));
  const byPath = new Map(steps.map((step) => [step.path, step]));
  const byContent = new Map(deleted.map((step) => [contentOf(step.before), step]));
  const byName = new Map(deleted.map((step) => [basename(step.path), step]));
  for (const content of [undefined, EMPTY]) byContent.delete(content);
  const unheld = deleted.find((step) => step.before.kind === "unheld" && !isJunk(step));
  return ({ path, before, after, movedFrom }) => {
    if (movedFrom) return byPath.get(movedFrom);
    if (after.kind !== "file") return undefined;
    return byContent.get(after.sha256) ?? byName.get(basename(path)) ?? (before.kind === "absent" ? unheld : undefined);
  };
}

export function straysOf(dock: Dock): Strays {
  return dock.service("scope-strays", () => new Strays());
}
