// One finding as it is posted. All that a model or the change wrote is masked, then cut, then made inert.

import { randomBytes } from "node:crypto";
import { codeSpan, fenced, oneLine, stripControls } from "../../../lib/base/text.ts";
import { inertMarkdown } from "../../../lib/domain/github/inert.ts";
import { type Hunks, isInOneHunk, type LineRange } from "../../../lib/domain/github/pull-reviews.ts";
import { showsDefect } from "../proof/proof.ts";
import type { ReviewedCode } from "../review/code.ts";
import { certaintyOf, PROOF_LEAD } from "../review/finding-text.ts";
import type { Finding } from "../review/findings.ts";
import type { FindingRecord } from "./marker.ts";

const MAX_CHARS = { title: 300, scenario: 2000, reason: 1000, block: 4000, recorded: 600 };
const MAX_PROOF_FILES = 3;
/** With its marker, this stays within GitHub's limit for a comment. */
export const MAX_EDITED_CHARS = 20_000;

export type Mask = (text: string) => string;

export interface Draft {
  finding: Finding;
  /** It holds no words that the text does not show. */
  record: FindingRecord;
  /** Markdown. */
  text: string;
  /** Where it can be a comment. Without that it goes into the summary. */
  lines?: LineRange;
}

interface Place {
  commit: string;
  code: ReviewedCode;
  hunks: Hunks;
  mask: Mask;
}

export async function draftOf(finding: Finding, { commit, code, hunks, mask }: Place): Promise<Draft> {
  const { file, line, anchor, severity, verdict, suggestion } = finding;
  const [title, scenario, reason] = (["title", "scenario", "reason"] as const).map((field) =>
    oneLine(mask(finding[field]), MAX_CHARS[field]),
  ) as [string, string, string];
  const isOnLine = severity !== "low" && isInOneHunk(hunks, file, { from: line, to: line });
  const fix = isOnLine && suggestion?.commit === commit && isInOneHunk(hunks, file, suggestion) && suggestion;
  const blocks = [
    `**${severity}, ${certaintyOf(finding)}:** ${inertMarkdown(title)}`,
    inertMarkdown(scenario),
    verdict !== "UNVERIFIED" && inertMarkdown(reason),
    ...proofBlocks(finding, mask),
    // An empty line in the block would be put into the file.
    fix && (fix.code ? fenced(fix.code, "suggestion") : "```suggestion\n```"),
  ];
  const record: FindingRecord = {
    // A forced push can bring back the very commit of a finding that was called fixed, so no two posts share an id.
    ...{ id: randomBytes(12).toString("base64url"), file, line, anchor, severity, title },
    source: await code.lineHash(file, line),
    ...(code.changed(file)?.note === "deleted" && { deleted: true }),
    verdict: verdict as FindingRecord["verdict"],
    scenario: oneLine(scenario, MAX_CHARS.recorded),
  };
  const lines = fix ? { from: fix.from, to: fix.to } : isOnLine ? { from: line, to: line } : undefined;
  return { finding, record, text: blocks.filter(Boolean).join("\n\n"), lines };
}

/** The user's words go as they are typed, without secrets. */
export function editedDraft(draft: Draft, typed: string, mask: Mask): Draft {
  const text = mask(stripControls(typed)).trim();
  const kept = (words: string): boolean => text.includes(inertMarkdown(words.replace(/…$/, "")));
  const { title, scenario } = draft.record;
  const words = {
    title: kept(title) ? title : oneLine(text.split("\n", 1)[0] ?? "", MAX_CHARS.title),
    scenario: kept(scenario) ? scenario : oneLine(text, MAX_CHARS.recorded),
  };
  return { ...draft, text, record: { ...draft.record, ...words } };
}

export function folded(label: string, markdown: string): string {
  return `<details><summary>${label}</summary>\n\n${markdown}\n\n</details>`;
}

function proofBlocks({ proof }: Finding, mask: Mask): string[] {
  if (!proof || !showsDefect(proof)) return [];
  const block = (text: string): string => {
    const shown = stripControls(mask(text)).trimEnd();
    const cut = shown.length > MAX_CHARS.block ? `${shown.slice(0, MAX_CHARS.block).toWellFormed()}\n[cut]` : shown;
    return fenced(cut, "text");
  };
  const files = (proof.files ?? [])
    .slice(0, MAX_PROOF_FILES)
    .map(({ path, content }) => `${codeSpan(oneLine(mask(path)))}\n\n${block(content)}`);
  return [
    PROOF_LEAD[proof.result as keyof typeof PROOF_LEAD],
    block(`$ ${proof.command}\n${proof.output ?? ""}`),
    ...(files.length > 0 ? [folded("The files of the proof", files.join("\n\n"))] : []),
  ];
}
