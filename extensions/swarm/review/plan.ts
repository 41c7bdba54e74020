// Everything about a review that is settled before its first request.

import { lazy } from "../../../lib/base/lazy.ts";
import { messageOf } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import type { Engine } from "../../../lib/work/lanes/types.ts";
import { secretGuard } from "../../../lib/work/secrets/guard.ts";
import { whyNoProofs } from "../proof/consent.ts";
import type { PullContext } from "../pull/context.ts";
import { withPosted } from "../pull/raised.ts";
import { ANGLES, type Angle, type Effort, type Request } from "../schema.ts";
import type { Change } from "./change.ts";
import { ReviewedCode } from "./code.ts";
import { digest } from "./digest.ts";
import { activeDismissals, type Dismissal, dismissalsOf } from "./memory/dismissals.ts";
import { classifyEarlierFindings, type EarlierReview, lastReviewOf, unchangedParts } from "./memory/earlier.ts";
import { rulesOfBase } from "./packet/base-rules.ts";
import { branchCard, commitMessages } from "./packet/intent.ts";
import { openingOf, type Packet, type Part, packetsOf } from "./packet/packet.ts";
import { type Piece, partSize, piecesOf, splitIntoParts } from "./packet/parts.ts";
import { instructionsFor, type Rules, reviewRules } from "./packet/rules.ts";
import { hasFixes } from "./report.ts";
import type { LanePlace } from "./target/lane-place.ts";
import { swarmSettings } from "./target/settings.ts";

export interface Plan {
  change: Change;
  code: ReviewedCode;
  /** Where lanes work. Default: in the change's root, with pi's own tools. */
  place?: LanePlace;
  model: string;
  notes?: string;
  effort: Effort;
  prove: boolean;
  /** One finder for each of these in each part. With none, a part's one finder has all angles. */
  angles?: Angle[];
  skippedAngles: Angle[];
  maxVerifiers: number;
  basis: string;
  /** All parts, and the packets of those that have to be read. */
  parts: Part[];
  packets: Packet[];
  opening: string;
  leftOut: string[];
  changedRules?: string[];
  dismissals: Dismissal[];
  earlier?: EarlierReview;
  pull?: PullContext;
  warnings: string[];
  isolated: boolean;
}

interface Options {
  /** For an evaluation: nothing from outside the repository goes in, and nothing is remembered. */
  isolated?: boolean;
  signal?: AbortSignal;
}

const CHARS_PER_TOKEN = 3.5;
/** What a lane takes beyond its packet: its instructions, what it looks up, and its answer. */
const TOKENS_PER_LANE = 6000;

export async function planReview(
  dock: Dock,
  change: Change,
  request: Request,
  engine: Engine,
  options: Options = {},
): Promise<Plan> {
  const { isolated = false, signal } = options;
  const settings = await swarmSettings(dock, change);
  const { effort = settings.effort, fresh } = request;
  const guard = secretGuard(dock, ...change.repos.map(({ root }) => root));
  const notes = request.notes && guard.mask(request.notes);
  const named = ANGLES.filter((angle) => request.angles?.includes(angle));
  const angles = named.length > 0 ? named : effort === "deep" ? [...ANGLES] : undefined;
  const skippedAngles = ANGLES.filter((angle) => angles && !angles.includes(angle));
  const warnings =
    effort === "quick" && request.prove ? ["A quick review proves nothing. Proofs need normal or deep effort."] : [];
  const code = new ReviewedCode(change, guard);
  const size = partSize(engine.contextWindow);
  const pieces = piecesOf(change.files, size);
  const {
    review: rules,
    instructionsOf,
    changed: changedRules,
  }: Rules = change.rulesTree
    ? await rulesOfBase(change, change.rulesTree)
    : { review: reviewRules(change), instructionsOf: instructionsFor(change, isolated ? undefined : dock.ctx.cwd) };
  const basis = digest([engine.name, effort, angles, notes?.trim(), rules.text, change.repos.map(({ from }) => from)]);
  const [last, commits, local, pull] = await Promise.all([
    isolated || fresh ? undefined : lastReviewOf(change, skippedAngles),
    commitMessages(change),
    isolated
      ? []
      : dismissalsOf(dock, change.repos).catch((error): Dismissal[] => {
          warnings.push(messageOf(error));
          return [];
        }),
    change.target?.pull &&
      lazy(() => import("../pull/context.ts")).then(({ pullContext }) =>
        pullContext(dock, change, { code, guard, comment: request.comment }, signal),
      ),
  ]);
  if (last && hasFixes(last)) {
    const { followFixes, versionsOf } = await lazy(() => import("./memory/fixes.ts"));
    await followFixes(last, { code, versions: versionsOf(change.files) }, "change");
  }
  const stored = [...local, ...(pull?.dismissals ?? [])];
  warnings.push(...(pull?.warnings ?? []));
  const dismissals = await activeDismissals(code, stored);

  const partOf = (own: Piece[]): Part => {
    const instructions = instructionsOf(own.map(({ file }) => file.path));
    return { id: digest([own.map(({ id }) => id), instructions.files]), pieces: own, instructions };
  };
  // Parts are read again if a dismissal was taken back, since their finders were told not to report that finding.
  const holds = last?.basis === basis && last.dismissals.every((id) => stored.some((it) => it.id === id));
  const reused = (holds ? unchangedParts(last, pieces) : []).flatMap((old) =>
    [partOf(old.pieces)].filter(({ id }) => id === old.id),
  );
  const taken = new Set(reused.flatMap((part) => part.pieces));
  const toRead = splitIntoParts(pieces.filter((piece) => !taken.has(piece))).map(partOf);

  const wantsCard = !isolated && !request.requestedBy && toRead.length > 0;
  const card = wantsCard ? await branchCard(dock, change, signal) : { text: "", leftOut: [] };
  const opening = openingOf(change, { commits, card, notes, rules, pull: pull?.evidence });
  const packets = await packetsOf(change, toRead, { opening: opening.text, dismissed: dismissals, size }, signal);
  const { root, target } = change;
  const wantsProofs = effort !== "quick" && (request.prove ?? effort === "deep");
  const noProofs = wantsProofs && target && (await whyNoProofs(dock, { root, target }, request, signal));
  if (noProofs) warnings.push(noProofs);
  const readAgain = new Set(packets.flatMap(({ paths }) => [...paths]));
  return {
    ...{ change, code, notes, effort, angles, skippedAngles, basis, packets, dismissals, warnings, isolated },
    model: engine.name,
    prove: wantsProofs && !noProofs,
    maxVerifiers: settings.maxVerifiers,
    changedRules,
    parts: [...reused, ...toRead],
    opening: opening.text,
    leftOut: [...new Set([opening, ...packets].flatMap(({ leftOut }) => leftOut))],
    pull,
    earlier: withPosted(
      last &&
        (await classifyEarlierFindings(last, code, { pieces, reused: new Set(reused.map(({ id }) => id)), readAgain })),
      pull,
    ),
  };
}

/** What the finders will be sent. A provider's cache may make much of it cheap, and proofs come on top. */
export function estimateTokens({ packets, angles }: Plan): number {
  const sizes = packets.map(({ text, context }) =>
    context.reduce((sum, { content }) => sum + content.length, text.length),
  );
  return Math.round(
    (angles?.length ?? 1) * sizes.reduce((sum, size) => sum + size / CHARS_PER_TOKEN + TOKENS_PER_LANE, 0),
  );
}
