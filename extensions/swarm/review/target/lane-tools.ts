// A lane's read, grep, find and ls over the files of a commit. They take the same arguments as pi's own.
import { basename, matchesGlob } from "node:path";
import {
  createFindToolDefinition,
  createGrepToolDefinition,
  createLsToolDefinition,
  createReadToolDefinition,
  type GrepToolInput,
  type ToolDefinition,
  truncateHead,
} from "@earendil-works/pi-coding-agent";
import { isInside, relativeWithSlashes, toolPath } from "../../../../lib/base/paths.ts";
import { isSecretFile } from "../../../../lib/base/secrets/files.ts";
import { oneLine } from "../../../../lib/base/text.ts";
import { FILE_WITHHELD } from "../../../../lib/work/secrets/prompt.ts";
import { BIG_FILE_MB, LINK, SUBMODULE } from "../diff.ts";
import { TARGET_TOOLS } from "../prompt.ts";
import type { CommitTree } from "./tree.ts";

/** Why a file's text may not go to a model. The path is from the repository's root. */
export type WhyWithheld = (path: string) => string | undefined;

const MAX_SEARCH_BYTES = 16 << 20;
const MAX_LINE_CHARS = 500;
const MAX_CONTEXT = 50;
const DEFAULT_MATCHES = 100;

export function toolsOver(tree: CommitTree, whyWithheld: WhyWithheld): ToolDefinition[] {
  const { root } = tree;
  const files = new LaneFiles(tree, whyWithheld);
  const exists = async (path: string): Promise<boolean> => (await files.kindOf(path)) !== undefined;
  const grep = createGrepToolDefinition(root);
  const tools = [
    createReadToolDefinition(root, {
      operations: { access: async (path) => void (await files.mustHave(path)), readFile: (path) => files.read(path) },
    }),
    createLsToolDefinition(root, {
      operations: {
        exists,
        stat: async (path) => {
          const kind = await files.mustHave(path);
          return { isDirectory: () => kind === "folder" };
        },
        readdir: (path) => files.list(path),
      },
    }),
    createFindToolDefinition(root, {
      operations: { exists, glob: (pattern, folder, { limit }) => files.find(pattern, folder, limit) },
    }),
    {
      ...grep,
      execute: async (_id: string, input: GrepToolInput, signal?: AbortSignal) => ({
        content: [{ type: "text", text: await files.grep(input, signal) }],
        details: undefined,
      }),
    },
  ];
  return tools as unknown as ToolDefinition[];
}

/** Its paths are absolute, as if the commit were checked out in the repository's own folder. */
class LaneFiles {
  readonly #tree: CommitTree;
  readonly #whyWithheld: WhyWithheld;

  constructor(tree: CommitTree, whyWithheld: WhyWithheld) {
    this.#tree = tree;
    this.#whyWithheld = whyWithheld;
  }

  async kindOf(path: string): Promise<"file" | "folder" | undefined> {
    const name = this.#nameOf(path);
    const entry = (await this.#tree.entries()).get(name);
    if (entry) return entry.mode === SUBMODULE ? "folder" : "file";
    return (await this.#tree.folders()).has(name) ? "folder" : undefined;
  }

  async mustHave(path: string): Promise<"file" | "folder"> {
    const kind = await this.kindOf(path);
    if (kind) return kind;
    throw Object.assign(new Error(TARGET_TOOLS.missing(this.#nameOf(path))), { code: "ENOENT" });
  }

  async read(path: string): Promise<Buffer> {
    const name = this.#nameOf(path);
    const why = this.#whyWithheld(name);
    if (why) throw new Error(TARGET_TOOLS.withheld(why));
    const blob = await this.#tree.blob(name);
    if (!blob) throw new Error(TARGET_TOOLS.notAFile);
    const { content } = blob;
    if (!content) throw new Error(TARGET_TOOLS.tooBig(BIG_FILE_MB));
    if (isSecretFile(name, () => content.toString())) throw new Error(FILE_WITHHELD);
    const isLink = (await this.#tree.entries()).get(name)?.mode === LINK;
    return isLink ? Buffer.from(TARGET_TOOLS.link(content.toString())) : content;
  }

  async list(path: string): Promise<string[]> {
    return [...((await this.#tree.folders()).get(this.#nameOf(path)) ?? [])];
  }

  async find(pattern: string, folder: string, limit: number): Promise<string[]> {
    const prefix = this.#prefixOf(folder);
    const [entries, folders] = await Promise.all([this.#tree.entries(), this.#tree.folders()]);
    const fits = globTest(pattern, "anywhere");
    const found: string[] = [];
    for (const name of [...entries.keys(), ...folders.keys()]) {
      if (found.length >= limit) break;
      if (name.length > prefix.length && name.startsWith(prefix) && fits(name.slice(prefix.length)))
        found.push(`${this.#tree.root}/${name}`);
    }
    return found;
  }

  async grep(input: GrepToolInput, signal?: AbortSignal): Promise<string> {
    const { pattern, glob, ignoreCase, literal, limit = DEFAULT_MATCHES } = input;
    const path = toolPath(input.path || ".", this.#tree.root);
    const isFolder = (await this.mustHave(path)) === "folder";
    const [name, prefix] = [this.#nameOf(path), this.#prefixOf(path)];
    if (!isFolder) await this.read(path);
    const search = (syntax: string): ReturnType<CommitTree["grep"]> =>
      this.#tree.grep([syntax, ...(ignoreCase ? ["-i"] : []), "-e", pattern], name ? [`:(literal)${name}`] : [], {
        signal,
        firstBytes: MAX_SEARCH_BYTES,
      });
    let result = await search(literal ? "-F" : "-P");
    if (result.stderr.includes("USE_LIBPCRE")) result = await search("-E");
    if (result.code > 1) throw new Error(oneLine(result.stderr, 600));
    const shownAs = (file: string): string => (isFolder ? file.slice(prefix.length) : basename(file));
    const fits = glob && isFolder ? globTest(glob, "from the folder") : (): boolean => true;
    const all = [...result.stdout.matchAll(/([^\0]+)\0(\d+)\0[^\n]*\n/gy)];
    const byFile = Map.groupBy(all, ([, file = ""]) => file);
    const wanted = [...byFile.keys()].filter((file) => fits(shownAs(file)));
    const open = wanted.filter((file) => !this.#whyWithheld(file));
    const around = Math.min(Math.max(0, Math.floor(input.context ?? 0)), MAX_CONTEXT);
    const rows: string[] = [];
    let [left, withheld] = [Math.max(1, Math.floor(limit)), wanted.length - open.length];
    const more = open.reduce((sum, file) => sum + (byFile.get(file)?.length ?? 0), 0) > left;
    for await (const [file, { content }] of this.#tree.blobs(open.slice(0, left), signal)) {
      const text = content?.toString();
      if (text === undefined || isSecretFile(file, () => text)) {
        withheld++;
        continue;
      }
      const matches = (byFile.get(file) ?? []).slice(0, left).map(([, , line]) => Number(line));
      left -= matches.length;
      rows.push(...rowsOf(shownAs(file), text, matches, around));
    }
    const shown = truncateHead(rows.join("\n"));
    const cut = more || shown.truncated || Buffer.byteLength(result.stdout) >= MAX_SEARCH_BYTES;
    const notes = [cut && TARGET_TOOLS.more, withheld > 0 && TARGET_TOOLS.notSearched(withheld)];
    return [shown.content, ...notes].filter(Boolean).join("\n\n") || TARGET_TOOLS.noMatches;
  }

  #nameOf(path: string): string {
    if (!isInside(this.#tree.root, path)) throw new Error(TARGET_TOOLS.outside);
    return relativeWithSlashes(this.#tree.root, path);
  }

  #prefixOf(folder: string): string {
    const name = this.#nameOf(folder);
    return name && `${name}/`;
  }
}

/** In the form of pi's grep, which the gate knows how to read. */
function rowsOf(name: string, text: string, matches: number[], around: number): string[] {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  const near = new Set(
    matches.flatMap((line) => Array.from({ length: 2 * around + 1 }, (_, at) => line - around + at)),
  );
  return [...near].flatMap((line) => {
    const mark = matches.includes(line) ? ":" : "-";
    const row = lines[line - 1];
    return row === undefined ? [] : [`${oneLine(name, 4096)}${mark}${line}${mark} ${row.slice(0, MAX_LINE_CHARS)}`];
  });
}

/** A pattern with no slash is for the file's name. Names that start with a dot match like any other. */
function globTest(glob: string, start: "anywhere" | "from the folder"): (path: string) => boolean {
  const undotted = (text: string): string => text.replace(/(^|[/{,])\./g, "$1\u0001.");
  const negated = glob.startsWith("!");
  const pattern = undotted(glob.replace(/^!?(\.\/)*/, ""));
  const whole = start === "anywhere" ? `**/${pattern}` : pattern;
  return (path) =>
    negated !==
    (pattern.includes("/") ? matchesGlob(undotted(path), whole) : matchesGlob(undotted(basename(path)), pattern));
}
