// Which files of a commit or a push would publish a secret.
import { isSecretFile, isSecretPath } from "../../base/secrets/files.ts";
import { isTestValue } from "../../base/secrets/looks.ts";
import { secretsInFile } from "../../base/secrets/values.ts";
import { listSome } from "../../base/text.ts";
import { git, splitNul, tryGit } from "../git/git.ts";
import type { SecretGuard } from "./guard.ts";

export interface HeldFile {
  path: string;
  /** Why, for the user. It never holds the secret. */
  what: string;
  /** The ids of the file's versions that were held, or of the commit. A yes is for the secrets in these. */
  versions: string[];
}

/** For each path, the `versions` that the user has said yes to. */
export type Agreed = Record<string, string[]>;

interface NewBlob {
  id: string;
  path: string;
  /** Its name in the base. */
  oldPath: string;
}

/** A larger file is judged by its name alone. It is also the most that one call of git reads. */
const MAX_BYTES = 32 << 20;
/** Passwords there are nearly always made up. A provider's token, a private key and the user's own values still count. */
const TEST_OR_MANUAL =
  /(^|[/._-])(tests?|specs?|e2e|fixtures?|mocks?|testdata|examples?|samples?|demos?|docs?|stories|snap)([/._-]|$)|\w(Tests?|test)[/.]|\.(mdx?|rst|template|dist)$/;

/** The files that gain a secret from `base` to `tree`. What `base` already holds in a file is public by now. */
export async function secretsBetween(
  guard: SecretGuard,
  root: string,
  { base, tree, agreed }: { base: string; tree: string; agreed?: Agreed },
  signal?: AbortSignal,
): Promise<HeldFile[]> {
  const args = ["diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--find-renames", "--diff-filter=d", base, tree];
  const fields = splitNul(await git(root, args, { signal })).values();
  const blobs: NewBlob[] = [];
  for (const record of fields) {
    const [, mode, , id = "", status = ""] = record.split(" ");
    const oldPath = fields.next().value ?? "";
    const path = status.startsWith("R") ? (fields.next().value ?? "") : oldPath;
    if (mode?.startsWith("100")) blobs.push({ id, path, oldPath });
  }
  return heldAmong(guard, root, { bases: [base], agreed }, blobs, signal);
}

/**
 * The same for all that a push of `head` sends to a remote which has `known`: each version of each file, also one that
 * a later commit removes, and the commits' messages.
 */
export async function secretsToPush(
  guard: SecretGuard,
  root: string,
  { head, known, agreed }: { head: string; known: string[]; agreed?: Agreed },
  signal?: AbortSignal,
): Promise<HeldFile[]> {
  const range = [head, "--not", ...known, "--"];
  const log = ["log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%h %B"];
  const [objects, messages] = await Promise.all([
    git(root, ["rev-list", "--objects", ...range], { signal }),
    git(root, [...log, ...range], { signal }),
  ]);
  const blobs = [...objects.matchAll(/^(\w+) ([^\n]+)/gm)].map(([, id = "", path = ""]) => ({
    id,
    path,
    oldPath: path,
  }));
  const inMessages = splitNul(messages).flatMap((message) => {
    const found = guard.find(message).find(({ certainty }) => certainty !== "possible");
    const versions = message.split(" ", 1);
    const path = `the message of commit ${versions}`;
    return found && !agreed?.[path] ? { path, what: found.what, versions } : [];
  });
  return [...(await heldAmong(guard, root, { bases: known, agreed }, blobs, signal)), ...inMessages];
}

async function heldAmong(
  guard: SecretGuard,
  root: string,
  { bases, agreed = {} }: { bases: string[]; agreed?: Agreed },
  blobs: NewBlob[],
  signal?: AbortSignal,
): Promise<HeldFile[]> {
  const held = new Map<string, { reasons: string[]; versions: string[] }>();
  const textsNamed = async (names: string[]): Promise<string[]> => {
    const read = names.map((name) => tryGit(root, ["cat-file", "blob", name], { signal, firstBytes: MAX_BYTES }));
    return (await Promise.all(read)).flatMap(({ code, stdout }) => (code === 0 ? stdout.replaceAll("\0", "") : []));
  };
  for await (const [{ id, path, oldPath }, text] of textsOf(root, blobs, signal)) {
    const isNamedSecret = isSecretFile(path, () => text);
    const secrets = secretsOfFile(guard, path, text);
    const accepted = (Object.hasOwn(agreed, path) && agreed[path]) || [];
    if (accepted.includes(id) || (secrets.length === 0 && !isNamedSecret)) continue;
    const before = await textsNamed(bases.map((base) => `${base}:${oldPath}`));
    // A settings file that is in the repository already, such as `.env.development`, is judged by what it gains.
    const isNew = (oldPath !== path && !isSecretPath(oldPath)) || before.every((it) => it.includes("\ufffd"));
    const settled = [...before, ...(await textsNamed(accepted))];
    const reasons = secrets.filter(({ value }) => !settled.some((it) => it.includes(value))).map(({ what }) => what);
    if (reasons.length === 0 && !(isNamedSecret && isNew)) continue;
    const earlier = held.get(path) ?? { reasons: [], versions: [] };
    held.set(path, { reasons: [...earlier.reasons, ...reasons.slice(0, 1)], versions: [...earlier.versions, id] });
  }
  return [...held].map(([path, { reasons, versions }]) => ({
    path,
    what: listSome([...new Set(reasons)], 3) || "a secret file's name",
    versions,
  }));
}

/** What is sure enough to keep this file out of a commit. */
export function secretsOfFile(guard: SecretGuard, path: string, text: string): { value: string; what: string }[] {
  const onlyCertain = TEST_OR_MANUAL.test(path);
  const found = guard
    .find(text)
    .filter(({ certainty }) => certainty === "certain" || (certainty === "likely" && !onlyCertain));
  const settings = !onlyCertain && isSecretFile(path, () => text) ? secretsInFile(path, text) : [];
  return [
    ...found.map(({ start, end, what }) => ({ value: text.slice(start, end), what })),
    ...settings
      .filter(({ value }) => !isTestValue(value))
      .map(({ name, value }) => ({ value, what: `a value of ${name}` })),
  ];
}

/** Skips what is no file. Without its NULs, a file in UTF-16 shows its ASCII too. */
async function* textsOf(root: string, blobs: NewBlob[], signal?: AbortSignal): AsyncGenerator<[NewBlob, string]> {
  if (blobs.length === 0) return;
  const idsOf = (some: NewBlob[]): string => some.map(({ id }) => `${id}\n`).join("");
  const check = ["cat-file", "--batch-check=%(objecttype) %(objectsize)"];
  const rows = (await git(root, check, { input: idsOf(blobs), signal })).split("\n");
  const batches: (NewBlob & { size: number })[][] = [];
  let room = 0;
  for (const [at, blob] of blobs.entries()) {
    const size = Number(rows[at]?.match(/^blob (\d+)$/)?.[1]);
    if (size > MAX_BYTES) yield [blob, ""];
    if (!(size <= MAX_BYTES)) continue;
    if (size >= room) {
      batches.push([]);
      room = MAX_BYTES;
    }
    batches.at(-1)?.push({ ...blob, size });
    room -= size;
  }
  for (const batch of batches) {
    const output = await git(root, ["cat-file", "--batch="], { input: idsOf(batch), signal, encoding: "latin1" });
    let at = 1;
    for (const blob of batch) {
      yield [
        blob,
        Buffer.from(output.slice(at, at + blob.size), "latin1")
          .toString()
          .replaceAll("\0", ""),
      ];
      at += blob.size + 2;
    }
  }
}
