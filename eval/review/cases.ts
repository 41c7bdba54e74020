import { basename, dirname, isAbsolute, join, normalize, resolve } from "node:path";
import { Type } from "typebox";
import { isInside, realPath, tryLstat } from "../../lib/base/paths.ts";
import { caseFolders, readData, readText } from "../files.ts";
import type { Defect, Span } from "./score.ts";

const path = Type.String({ minLength: 1 });
const place = { file: path, lines: Type.Array(Type.Integer({ minimum: 1 }), { minItems: 1, maxItems: 2 }) };
const also = Type.Optional(Type.Array(Type.Object(place), { maxItems: 100 }));
const text = Type.Optional(Type.String());
const schema = Type.Object({
  defects: Type.Array(Type.Object({ ...place, summary: Type.String(), also, fix: text }), { maxItems: 1000 }),
  deleted: Type.Optional(Type.Array(path)),
  message: text,
  repository: Type.Optional(path),
});

export interface ReviewCase {
  name: string;
  folder: string;
  defects: Defect[];
  deleted: string[];
  /** The author's commit message. */
  message?: string;
  /** Where it was mined. The fix is there. */
  repository?: string;
}

export function readCases(source: string): ReviewCase[] {
  return caseFolders(source, ["case.json", "before", "after"]).map((folder) => {
    const file = join(folder, "case.json");
    const data = readData(file, schema, JSON.parse);
    const known = (given: string, ...sides: string[]): { name: string; at: string } => {
      const name = normalize(given.trim().replaceAll("\\", "/"));
      const holds = (root: string): boolean =>
        isInside(realPath(root), realPath(dirname(join(root, name)))) && tryLstat(join(root, name)) !== undefined;
      const root = isAbsolute(name) ? undefined : sides.map((side) => join(folder, side)).find(holds);
      if (root) return { name, at: join(root, name) };
      throw new Error(`${file} names ${given}, which is not in ${sides.join("/ or ")}/. Mend the path.`);
    };
    const spanOf = ({ file: given, lines }: { file: string; lines: number[] }): Span => {
      const { name, at } = known(given, "after", "before");
      const first = Math.min(...lines);
      // No finding could ever match it.
      if (first > readText(at).split("\n").length) {
        throw new Error(`${file} names line ${first}, which is past the end of ${at}. Mend the lines.`);
      }
      return { file: name, first, last: Math.max(...lines) };
    };
    const defects = data.defects.map((it) => ({
      ...spanOf(it),
      summary: it.summary,
      also: it.also?.map(spanOf),
      fix: it.fix,
    }));
    const deleted = data.deleted?.map((it) => known(it, "before").name) ?? [];
    const repository = data.repository && resolve(folder, data.repository);
    return { name: basename(folder), folder, defects, deleted, message: data.message, repository };
  });
}
