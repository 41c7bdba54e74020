// Has a model write the message, outside the conversation.

import { messageOf, oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { say } from "../../ui/presenter.ts";
import { gateOf } from "../../work/gate/gate.ts";
import { git } from "../../work/git/git.ts";
import { whyWithheld } from "../../work/git/withheld.ts";
import { complete } from "../../work/models/complete.ts";
import { resolveModel } from "../../work/models/resolve.ts";
import { secretGuard } from "../../work/secrets/guard.ts";
import { messageIn } from "./answer.ts";
import { patchWithin } from "./patch.ts";
import { commitPrompt, fileList, SYSTEM } from "./prompt.ts";
import { commitSetting, FIX_AND_RELOAD } from "./setting.ts";
import { listPaths, type Staged } from "./staged.ts";

const MAX_PATCH_BYTES = 256 << 10;
/** A token of a patch is rarely shorter than this, so the patch leaves a small model room to answer. */
const BYTES_PER_TOKEN = 2;
const MAX_PURPOSE_CHARS = 4000;
const TIMEOUT_MS = 3 * 60_000;
const SUBJECTS = ["log", "-15", "--no-show-signature", "--encoding=UTF-8", "--format=%s"];

export interface CommitModel {
  /** `provider/model[:thinking]` */
  name: string;
  contextWindow: number;
}

/**
 * The model that `piCommit` names, or else the conversation's. pi has already merged a trusted project's settings into
 * the user's.
 */
export async function commitModel(dock: Dock): Promise<CommitModel> {
  const { model: name, level } = commitSetting(dock.pi.getSettings());
  const { model, named, contextWindow } = await resolveModel(dock.ctx, name).catch((error) => {
    throw name
      ? new Error(`piCommit.model in settings.json: ${messageOf(error)} ${FIX_AND_RELOAD}`, { cause: error })
      : error;
  });
  const suffix = level || named;
  return { name: `${model.provider}/${model.id}${suffix ? `:${suffix}` : ""}`, contextWindow };
}

/** Files that the gate withholds are treated as secret ones, and the user is told which. */
async function withWithheldMarked(dock: Dock, staged: Staged): Promise<Staged> {
  const withholds = await gateOf(dock).withholds();
  const withheld = new Set(staged.files.filter(({ path, from }) => whyWithheld(withholds, staged.root, path, from)));
  if (withheld.size > 0) {
    await say(
      dock.ctx,
      `Withheld from the model that writes the message: ${listPaths([...withheld].map(({ path }) => path))}.`,
    );
  }
  return { ...staged, files: staged.files.map((file) => (withheld.has(file) ? { ...file, secret: true } : file)) };
}

interface Order {
  writer: CommitModel;
  /** The user's instruction. */
  guidance?: string;
  /** What the work was for. It is data. */
  purpose?: string;
  signal?: AbortSignal;
}

export async function writeMessage(
  dock: Dock,
  given: Staged,
  { writer, guidance = "", purpose = "", signal }: Order,
): Promise<string> {
  const guard = secretGuard(dock, given.root);
  const staged = { ...(await withWithheldMarked(dock, given)), prepared: guard.maskAll(given.prepared) };
  const room = Math.min(MAX_PATCH_BYTES, writer.contextWindow * BYTES_PER_TOKEN);
  const [patch, log] = await Promise.all([
    patchWithin(staged, room - Buffer.byteLength(fileList(staged)), guard, signal),
    staged.head ? git(staged.root, [...SUBJECTS, staged.head, "--"], { signal }) : "",
  ]);
  const subjects = guard
    .mask(log)
    .split("\n")
    .map((subject) => oneLine(subject));
  const why = guard.mask(purpose).slice(0, MAX_PURPOSE_CHARS).toWellFormed();
  const prompt = commitPrompt(staged, patch, subjects.join("\n"), guidance, why);
  const question = { source: "commit", model: writer.name, system: SYSTEM, prompt, timeoutMs: TIMEOUT_MS, signal };
  const failed = (why: string, options?: ErrorOptions): Error =>
    new Error(`${writer.name} wrote no message: ${why}\nTry again, or set piCommit.model to another model.`, options);
  const answer = await complete(dock, question).catch((error) => {
    throw failed(messageOf(error), { cause: error });
  });
  const message = messageIn(answer, prompt);
  if (!message)
    throw failed(answer.trim() ? "no message could be told from the rest of its answer" : "its answer was empty");
  return guard.mask(message);
}
