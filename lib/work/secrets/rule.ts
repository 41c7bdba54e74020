// The guard's rule at the gate: a lane reads no secret file, and nobody writes a mask into a file.
import { readFileSync } from "node:fs";
import { tryLstat } from "../../base/paths.ts";
import { isRecord } from "../../base/schema.ts";
import { MASK } from "../../base/secrets/found.ts";
import { isSecretOnDisk } from "../../base/secrets/on-disk.ts";
import { unmask } from "../../base/secrets/unmask.ts";
import type { Dock } from "../../session/dock.ts";
import type { Facts } from "../gate/call.ts";
import { withoutMatchesIn } from "../gate/grep-result.ts";
import type { Verdict } from "../gate/rule.ts";
import { secretGuard } from "./guard.ts";
import { FILE_WITHHELD, MASK_NOT_WRITTEN, secretMatchesWithheld } from "./prompt.ts";

const MAX_FILE_BYTES = 16 << 20;

function textOf(path: string): string {
  const file = tryLstat(path);
  return file?.isFile() && file.size <= MAX_FILE_BYTES ? readFileSync(path, "utf8") : "";
}

export function judgeSecrets(dock: Dock, facts: Facts): Verdict | undefined {
  const { lane, tool, reads, named } = facts;
  if (!facts.harmless) return judgeMasks(dock, facts);
  if (!lane || (tool !== "read" && tool !== "grep")) return undefined;
  const paths = [...reads, ...named.reads];
  if (!reads.some((path) => tryLstat(path)?.isDirectory()))
    return paths.some((path) => isSecretOnDisk(path)) ? { outcome: "block", reason: FILE_WITHHELD } : undefined;
  const redact = (text: string): string =>
    withoutMatchesIn(text, paths, (path) => isSecretOnDisk(path), secretMatchesWithheld, lane.offDisk);
  return { outcome: "run", decided: () => ({ redact }) };
}

/** In a lane, which never sees the real text, a line that is quoted with its mask gets its secret back. */
function judgeMasks(dock: Dock, { input, lane, writes: [path], shell, source }: Facts): Verdict | undefined {
  const block = { outcome: "block", reason: MASK_NOT_WRITTEN } as const;
  if (shell) return !source && shell.command.includes(MASK) ? block : undefined;
  if (!path) return undefined;
  const parts = [input, ...(Array.isArray(input.edits) ? input.edits.filter(isRecord) : [])];
  const fields = parts.flatMap((part) =>
    ["content", "oldText", "newText"].flatMap((key) => (String(part[key]).includes(MASK) ? { part, key } : [])),
  );
  if (fields.length === 0) return undefined;
  const file = textOf(path);
  const found = lane ? secretGuard(dock).find(file) : [];
  // The file speaks of masks itself, and has no secret that one could replace.
  if (file.includes(MASK) && found.length === 0) return undefined;
  const texts = fields.map(({ part, key }) => unmask(String(part[key]), file, found));
  if (texts.includes(undefined)) return block;
  for (const [at, { part, key }] of fields.entries()) part[key] = texts[at];
  return undefined;
}
