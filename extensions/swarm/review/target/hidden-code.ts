// An author chooses the names and sizes of their files, so neither may keep code from a review unnoticed.
import type { ChangedFile } from "../change.ts";
import { changedChars, type Patch } from "../diff.ts";
import { isNamedAsCode } from "../file-kind.ts";
import { type FileNow, MACHINE_MADE } from "../omit.ts";

/** One real bundle would cost more than the rest of the review. */
const MAX_CHANGED_CHARS = 60_000;

/** For a file that is passed over without the base's or the user's word: code is read after all, or marked as unread. */
export function withoutHiddenCode(file: ChangedFile, { rows, binary }: Patch, now?: FileNow): ChangedFile {
  const isEdited = now !== undefined && (binary || rows.length > 0);
  if (!isEdited || !(isNamedAsCode(file.path) || now.head().startsWith("#!"))) return file;
  const looksMade = Object.values(MACHINE_MADE).includes(file.omitted ?? "");
  const canBeRead = looksMade && !binary && changedChars(rows) <= MAX_CHANGED_CHARS;
  return canBeRead ? { ...file, rows, omitted: undefined } : { ...file, isUnreadCode: true };
}
