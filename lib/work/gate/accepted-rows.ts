// The lanes' changes that a call accepts, as the rows of its question.
import { isSecretFile } from "../../base/secrets/files.ts";
import type { Dock } from "../../session/dock.ts";
import { changeRows } from "../../ui/change-rows.ts";
import { type Row, textRows } from "../../ui/question-rows.ts";
import { secretGuard } from "../secrets/guard.ts";
import type { FileChange } from "./call.ts";

/** All files with their counts come first, so that no diff pushes one out of sight. `isNamed`: the question names its one file. */
export function acceptedRows(dock: Dock, changes: FileChange[], isNamed: boolean): Row[] {
  const nameOf = ({ path }: FileChange): string => path.replaceAll("\n", "\\n");
  const list = changes.flatMap((it) =>
    textRows(`${isNamed ? "" : `${nameOf(it)} `}(${it.facts.join(", ")})`, "mdCode"),
  );
  const diffs = changes.flatMap((it) => {
    if (!it.text) return [];
    return [...(changes.length > 1 ? textRows(`\n${nameOf(it)}`, "mdCode") : []), ...diffRows(dock, it.path, it.text)];
  });
  return changes.length > 0 ? [...list, ...diffs] : textRows("(No lane has changes to take.)");
}

function diffRows(dock: Dock, path: string, { before, after }: NonNullable<FileChange["text"]>): Row[] {
  if ([before, after].some((text) => text && isSecretFile(`/${path}`, () => text)))
    return textRows("(The file holds secrets, and is not shown.)");
  const { mask } = secretGuard(dock);
  const [old, now] = [mask(before), mask(after)];
  return old === now && before !== after
    ? textRows("(Only a secret changes, which is not shown.)")
    : changeRows(old, now);
}
