import { count, oneLine } from "../../../lib/base/text.ts";
import { describeRatings, verifyCriteria } from "../../../lib/domain/criteria/verify.ts";
import { snapshot } from "../../../lib/work/git/snapshot.ts";
import { tryRepair } from "../agent.ts";
import { type Result, skipped } from "../journey.ts";
import { unmet } from "../prompt.ts";
import type { Run } from "../run.ts";

const MAX_REPAIRS = 2;

export async function verify(run: Run): Promise<Result> {
  const { dock, journey, signal } = run;
  const { card, description, root } = journey;
  if (!card && !description) return skipped("there is no card or description to verify against");
  const tree = await snapshot(root);
  if (journey.verified !== tree) {
    const task = [card?.summary, card?.description, description].filter(Boolean).join("\n\n");
    const asked = { source: "ship", title: "verify", task, criteria: card?.criteria ?? [], cwd: root, signal };
    await run.save({ ratings: await verifyCriteria(dock, asked), verified: tree });
  }
  const { ratings = [] } = journey;
  const gaps = ratings.filter(({ rating }) => rating !== "covered");
  // A model that changes nothing has said why, and asking again would get the same answer.
  if (gaps.length > 0 && (await tryRepair(run, "verify", MAX_REPAIRS, unmet(describeRatings(gaps))))) {
    if (tree !== (await snapshot(root))) return { back: "test" };
  }
  return {
    text: `${ratings.length - gaps.length} of ${count(ratings.length, "criterion", "criteria")} covered`,
    open: gaps.map(({ rating, criterion }) => `Criterion ${rating}: ${oneLine(criterion, 300)}`),
  };
}
