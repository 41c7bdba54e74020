// Judges the file commands and redirects of one command line in order, each on the files that the earlier ones leave.
import { readdirSync } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { isInside, realPath, relativeWithSlashes, tryLstat } from "../../../lib/base/paths.ts";
import type { FileStep } from "../../../lib/base/shell/file-steps.ts";
import { oneOf } from "../../../lib/base/shell/options.ts";
import { joinUnresolved } from "../../../lib/base/shell/overwrites.ts";
import { HARMLESS_DEVICES } from "../../../lib/base/shell/reads.ts";
import { tryGit } from "../../../lib/work/git/git.ts";
import { inRoots } from "./paths.ts";
import { isScratchPlace } from "./scratch.ts";
import type { RuleContext, RuleMatch } from "./types.ts";
import { BUILD_OUTPUT } from "./uses/tool-rows.ts";

const MAX_TREE = 2000;
/** Each costs runs of git. */
const MAX_REPLACED = 100;
const BUILT = oneOf(BUILD_OUTPUT);
const DELETE: RuleMatch = { reason: "destructive", rule: "delete" };

const isWithin = (folder: string, path: string): boolean => path === folder || path.startsWith(folder + sep);
const isLink = (path: string): boolean => tryLstat(path.replace(/(\/\.?)+$/, ""))?.isSymbolicLink() === true;

/** The path and all below it, each as what follows the path. Undefined past the limit. */
function treeOf(top: string): string[] | undefined {
  const found = [""];
  for (const rest of found) {
    if (!tryLstat(top + rest)?.isDirectory()) continue;
    for (const name of readdirSync(top + rest)) if (found.push(rest + sep + name) > MAX_TREE) return undefined;
  }
  return found;
}

/** What this needs of the judge of the whole line. */
export interface LineJudge {
  doubt: string | undefined;
  depth: number;
  files(files: string[], access: "read" | "write", folder: string): RuleMatch | undefined;
}

export class FileChanges {
  /** A command so far may have put any file under any name. */
  unsettled = false;
  /** A step replaces content that nothing can bring back. */
  losesWork = false;
  /** Real paths, all. */
  private readonly written = new Set<string>();
  private readonly created = new Set<string>();
  private readonly folders = new Set<string>();
  /** Where content may have been moved to, and the paths that hold it now. */
  private readonly moves: { to: string; origins: string[] }[] = [];
  private readonly restorable = new Map<string, boolean>();
  private readonly ignored = new Map<string, boolean>();
  private readonly context: RuleContext;
  private readonly line: LineJudge;

  constructor(context: RuleContext, line: LineJudge) {
    this.context = context;
    this.line = line;
  }

  /** Whether the line so far may have written this path, or a folder above it. */
  changed(path: string): boolean {
    if (this.written.size === 0) return false;
    const real = realPath(path);
    return [...this.written].some((it) => isWithin(it, real));
  }

  /** Whether the line so far may have made a new name below this folder. */
  createdBelow(folder: string): boolean {
    if (this.created.size === 0) return false;
    const real = realPath(folder);
    return [...this.created].some((it) => isInside(real, it) || isWithin(it, real));
  }

  noteWritten(path: string): void {
    this.written.add(realPath(path));
  }

  async step(step: FileStep, folder: string): Promise<RuleMatch | undefined> {
    if (HARMLESS_DEVICES.test(step.path))
      return /^(add|replace|copy)$/.test(step.does) ? this.read(step, folder) : DELETE;
    const named = joinUnresolved(folder, step.path);
    if ("source" in step) return this.transfer(step, folder);
    const path = realPath(named);
    if (step.does === "remove") return this.remove(named, path, folder);
    const isThere = step.does === "folder" && tryLstat(path)?.isDirectory() && isScratchPlace(path, this.context);
    const finding = isThere ? undefined : this.line.files([step.path], "write", folder);
    if (finding) return finding;
    if (this.unsettled || (step.does === "edit" && isLink(named))) this.line.doubt ??= "unknown-file";
    if (step.does === "folder") {
      for (let at = path; !tryLstat(at); at = dirname(at)) for (const set of [this.folders, this.created]) set.add(at);
      return undefined;
    }
    // The write tool's rule holds for a file that is written anew: a checkpoint alone is not enough.
    if (step.does !== "add") await this.replace(path, step.does === "edit");
    else if (this.origins(path).some((it) => !this.isPlain(it))) this.line.doubt ??= "unknown-file";
    this.written.add(path);
    if (step.does !== "edit" && !tryLstat(path)) this.created.add(path);
    return undefined;
  }

  /** A tool writes its output over this file. */
  async overwrite(path: string): Promise<void> {
    if (!(await this.isBuildOutput(path))) await this.replace(path, true);
  }

  private read(step: FileStep, folder: string): RuleMatch | undefined {
    return "source" in step ? this.line.files([step.source], "read", folder) : undefined;
  }

  /** A file with a second name changes under that name too. */
  private isPlain(path: string): boolean {
    const entry = tryLstat(path);
    return !entry || entry.isDirectory() || (entry.isFile() && entry.nlink === 1);
  }

  /** The paths whose present content may be under this name when the line gets here. */
  private origins(path: string): string[] {
    const moved = this.moves.flatMap(({ to, origins }) =>
      isWithin(to, path) ? origins.map((origin) => origin + path.slice(to.length)) : [],
    );
    return [...new Set([path, ...moved])];
  }

  private async replace(path: string, byCheckpoint: boolean): Promise<void> {
    const { history } = this.context;
    for (const origin of this.origins(path)) {
      if (!this.isPlain(origin)) this.line.doubt ??= "unknown-file";
      if (!tryLstat(origin)?.isFile() || (this.line.depth > 0 && (await this.isBuildOutput(origin)))) continue;
      const key = `${byCheckpoint} ${origin}`;
      if (history && !this.restorable.has(key))
        this.restorable.set(
          key,
          this.restorable.size < MAX_REPLACED && (await history.canRestore(origin, byCheckpoint)),
        );
      if (this.restorable.get(key)) continue;
      this.line.doubt ??= "overwrite";
      this.losesWork ||= history !== undefined;
    }
  }

  /** A project's script may replace what it built before. */
  private async isBuildOutput(path: string): Promise<boolean> {
    const parts = relativeWithSlashes(this.context.project, path).split("/");
    const at = parts.findIndex((part) => BUILT.test(part));
    if (at < 0 || parts[0] === "..") return false;
    const folder = parts.slice(0, at + 1).join("/");
    if (!this.ignored.has(folder))
      this.ignored.set(folder, (await tryGit(this.context.project, ["check-ignore", "--", folder])).code === 0);
    return this.ignored.get(folder) === true;
  }

  private remove(named: string, path: string, folder: string): RuleMatch | undefined {
    if (this.unsettled || isLink(named) || !(tryLstat(path) || this.created.has(path))) return DELETE;
    const movedIn = this.moves.flatMap(({ to, origins }) => (isWithin(path, to) ? origins : []));
    for (const top of [...this.origins(path), ...movedIn].filter((it) => tryLstat(it))) {
      if (!this.context.history?.made(top)) return DELETE;
      const tree = treeOf(top)?.map((rest) => top + rest);
      if (!tree?.every((it) => this.context.history?.made(it)) || this.line.files(tree, "write", folder)) return DELETE;
    }
    this.written.add(path);
    return this.line.files([named], "write", folder) && DELETE;
  }

  private async transfer(step: Extract<FileStep, { source: string }>, folder: string): Promise<RuleMatch | undefined> {
    const { does, source, keeps } = step;
    const moves = does === "move";
    const finding = this.line.files([source], moves ? "write" : "read", folder);
    if (finding) return finding;
    const [named, target] = [joinUnresolved(folder, source), realPath(joinUnresolved(folder, step.path))];
    const real = realPath(named);
    const origins = this.origins(real);
    const isFolder = (path: string): boolean =>
      this.origins(path).some((it) => this.folders.has(it) || tryLstat(it)?.isDirectory());
    const into = isFolder(target) || (step.path.endsWith("/") && !isFolder(real));
    const namedTargets = [into ? `${step.path}/${basename(source)}` : step.path];
    // BSD's cp takes `a/` for what is in `a`.
    if (into && !moves && source.endsWith("/")) namedTargets.push(step.path);
    // What the line has made in the source is not on disk yet.
    const made = [...this.created].flatMap((it) => (isWithin(real, it) ? it.slice(real.length) : []));
    const trees = origins.map(treeOf);
    const rests = new Set([...trees.flatMap((tree) => tree ?? [""]), ...made]);
    const entries = origins.flatMap((origin) => [...rests].map((rest) => tryLstat(origin + rest)));
    const isOdd = entries.some((entry) => entry && !entry.isFile() && !entry.isDirectory());
    if (
      this.unsettled ||
      isOdd ||
      isLink(named) ||
      trees.includes(undefined) ||
      (isFolder(real) && !inRoots(real, this.context))
    )
      this.unsettle();
    for (const namedTarget of namedTargets) {
      const to = realPath(joinUnresolved(folder, namedTarget));
      if (moves && isLink(joinUnresolved(folder, namedTarget))) this.unsettle();
      for (const rest of rests) {
        const found = this.line.files([namedTarget + rest, ...(moves && rest ? [real + rest] : [])], "write", folder);
        // A secret that keeps its name in a renamed folder is shown to nobody.
        if (found?.reason === "secrets" && rest && inRoots(to, this.context)) this.line.doubt ??= "secret-in-folder";
        else if (found) return found;
        if (!keeps) await this.replace(realPath(to + rest), true);
        // Out of the project it is as good as deleted.
        if (moves && inRoots(real, this.context) && !inRoots(to, this.context)) await this.replace(real + rest, true);
        if (!tryLstat(to + rest)) this.created.add(to + rest);
      }
      if (isFolder(real)) this.folders.add(to);
      this.written.add(to);
      if (moves) this.moves.push({ to, origins });
    }
    // If the folder was not made after all, the source takes its name.
    if (moves && into && !tryLstat(target)) this.moves.push({ to: target, origins });
    if (moves) this.written.add(real);
    return undefined;
  }

  private unsettle(): void {
    this.unsettled = true;
    this.line.doubt ??= "unknown-file";
  }
}
