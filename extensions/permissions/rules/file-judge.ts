// The half of the judge of a command line that looks at paths: operands, globs, redirects and file commands.
import { homedir } from "node:os";
import { resolve } from "node:path";
import { realPath, tryLstat } from "../../../lib/base/paths.ts";
import type { Arg } from "../../../lib/base/shell/expand.ts";
import type { FileStep } from "../../../lib/base/shell/file-steps.ts";
import { expandGlob } from "../../../lib/base/shell/globs.ts";
import { joinUnresolved } from "../../../lib/base/shell/overwrites.ts";
import { HARMLESS_DEVICES } from "../../../lib/base/shell/reads.ts";
import { sedCall, sedEffects } from "../../../lib/base/shell/sed.ts";
import type { Walk } from "../../../lib/base/shell/walk-result.ts";
import { FileChanges } from "./file-changes.ts";
import { inRoots, type PathJudge, pathJudge } from "./paths.ts";
import { isScratch, isScratchPlace, isTemporaryFolder } from "./scratch.ts";
import type { RuleContext, RuleMatch } from "./types.ts";

const MAX_PATH_LENGTH = 4096;
const MAX_PATHS = 10_000;

/** Each method gives the floor rule that it met, and notes in `doubt` what it could not prove. */
export class FileJudge {
  doubt: string | undefined;
  /** The first rule that proved more than a read. */
  proof: string | undefined;
  readonly changes: FileChanges;
  /** How many of the project's scripts deep the present command stands. */
  depth = 0;
  protected readonly context: RuleContext;
  private paths = 0;
  private readonly reasonOf: PathJudge;

  constructor(context: RuleContext) {
    this.context = context;
    this.reasonOf = pathJudge(context);
    this.changes = new FileChanges(context, this);
  }

  protected async redirect({
    target,
    writes,
    truncates,
    empties,
    folders,
  }: Walk["redirects"][number]): Promise<RuleMatch | undefined> {
    for (const folder of folders) {
      const paths = this.expanded([target], folder);
      if (target.known && paths.every((path) => HARMLESS_DEVICES.test(path))) continue;
      const isExact = target.known && folder !== undefined && !this.isStale([target], folder);
      if (!isExact || (writes && (target.computed || target.glob))) this.doubt ??= "redirect";
      const steps = paths.map((path): FileStep => ({ does: truncates ? "replace" : "add", path }));
      const finding =
        writes && isExact ? await this.steps(steps, folder) : this.files(paths, writes ? "write" : "read", folder);
      if (finding) return finding;
      // Emptying a file is a way to delete it.
      const path = empties && truncates && folder && realPath(joinUnresolved(folder, target.text));
      if (path && tryLstat(path) && !this.context.history?.made(path)) this.doubt ??= "emptied-file";
    }
    return undefined;
  }

  protected async steps(steps: FileStep[], folder: string): Promise<RuleMatch | undefined> {
    this.proof ??= "file-change";
    for (const step of steps) {
      const finding = await this.changes.step(step, folder);
      if (finding) return finding;
    }
    return undefined;
  }

  /** Whether an earlier part of the line may have changed which files a pattern matches. */
  protected isStale(args: Arg[], folder: string): boolean {
    return args.some(
      ({ text, glob }) =>
        glob &&
        (this.changes.unsettled ||
          this.changes.createdBelow(joinUnresolved(folder, text.replace(/[^/]*[*?[].*/s, "")))),
    );
  }

  /** What a sed script does besides editing. */
  protected sed(words: string[], folder: string | undefined): RuleMatch | undefined {
    const call = sedCall(words.slice(1));
    if (!call) return undefined;
    const { complete, executes, reads, writes } = sedEffects(call.script);
    if (executes) return { reason: "hidden_command", rule: "sed-executes" };
    const isFile = call.misread && folder && tryLstat(joinUnresolved(folder, call.misread));
    if (!complete || isFile || reads.length + writes.length > 0) this.doubt ??= "sed-script";
    return this.files(reads, "read", folder) ?? this.files(writes, "write", folder);
  }

  /** The words as the program would get them, so that a file named like an option is seen as one. */
  protected expanded(args: Arg[], folder: string | undefined): string[] {
    return args.flatMap(({ text, glob }) => {
      const found = glob && folder ? expandGlob(glob, folder) : [];
      if (!found) this.doubt ??= "wide-glob";
      return found?.length ? found : [text];
    });
  }

  files(files: string[], access: "read" | "write", folder: string | undefined): RuleMatch | undefined {
    for (const file of new Set(files)) {
      if (!file || file.length > MAX_PATH_LENGTH || HARMLESS_DEVICES.test(file)) continue;
      if (++this.paths > MAX_PATHS) return { reason: "hidden_command", rule: "too-complex" };
      const path = joinUnresolved(folder ?? this.context.project, file.replace(/^~(?=\/|$)/, homedir));
      const [named, real] = [resolve(path), realPath(path)];
      if (/^\/dev\/(tcp|udp)\//.test(named)) return { reason: "network", rule: "socket-file" };
      if (/^\/(dev|proc\/(kmsg|kcore|.*\/(fd|mem)))(\/|$)/.test(named) || real.startsWith("/dev/"))
        this.doubt ??= "device";
      // A link counts by where it leads, and by its own name too.
      const byName = named === real ? undefined : this.reasonOf(named, access);
      const reason = this.reasonOf(real, access) ?? (byName === "outside_roots" ? undefined : byName);
      if (reason === "outside_roots" && this.isScratch(file, named, real, folder)) continue;
      if (reason) return { reason, rule: `path-${access}` };
    }
    return undefined;
  }

  /** A path that climbs out of the project means a neighbour, even where the project lies in the temporary folder. */
  private isScratch(file: string, named: string, real: string, folder: string | undefined): boolean {
    if (!folder || /[$`]/.test(file) || (!file.startsWith("/") && inRoots(folder, this.context))) return false;
    if (file === ".") return isTemporaryFolder(real) || isScratchPlace(real, this.context);
    return !tryLstat(named)?.isSymbolicLink() && isScratch(real, this.context);
  }
}
