// The user's saved answer about a project, and whether it still holds. Nothing here needs a session.
import { getAgentDir, ProjectTrustStore } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { realPath } from "../../base/paths.ts";
import { messageOf } from "../../base/text.ts";
import { dataPath } from "../../host/data-path.ts";
import { readStoreSync, type Store, updateStore } from "../../session/store.ts";
import { type Change, type Content, changesBetween, contentOf, type HashCache, sha256 } from "./content.ts";

const schema = Type.Object({
  project: Type.String(),
  content: Type.Optional(Type.Object({ sha256: Type.String(), files: Type.Record(Type.String(), Type.String()) })),
});

export type Trust =
  | { state: "unanswered" | "refused" }
  /**
   * `unrecorded` is a yes with no hash yet. It counts as trusted, and the caller should call `recordTrustedContent`.
   */
  | { state: "valid" | "unrecorded"; content: Content }
  | { state: "changed"; content: Content; changes: Change[] }
  | { state: "unreadable"; problem: string };

function storeOf(cwd: string): Store<typeof schema> {
  const project = realPath(cwd);
  return { path: dataPath("trusted", `${sha256(project)}.json`), version: 1, schema, empty: () => ({ project }) };
}

/** Never throws, since pi takes a failed `project_trust` handler as no objection. */
export function trustOf(cwd: string, cache?: HashCache): Trust {
  try {
    const saved = new ProjectTrustStore(getAgentDir()).get(cwd);
    if (!saved) return { state: saved === null ? "unanswered" : "refused" };
    const before = readStoreSync(storeOf(cwd)).content;
    const content = contentOf(cwd, cache);
    if (!before) return { state: "unrecorded", content };
    if (before.sha256 === content.sha256) return { state: "valid", content };
    return { state: "changed", content, changes: changesBetween(before, content) };
  } catch (error) {
    return { state: "unreadable", problem: messageOf(error) };
  }
}

/**
 * Records the content that the user trusted. Pass the content that they were asked about, not a later reading of it.
 */
export async function recordTrustedContent(cwd: string, content: Content): Promise<void> {
  await updateStore(storeOf(cwd), (data) => {
    data.content = content;
  });
}

/** Saves a yes to `content`, or a no, where pi reads it too. */
export async function saveAnswer(cwd: string, answer: Content | false): Promise<void> {
  if (answer) await recordTrustedContent(cwd, answer);
  new ProjectTrustStore(getAgentDir()).set(cwd, answer !== false);
}
