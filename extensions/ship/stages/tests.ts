// The tests run on the files as they will be committed: fixes have been merged since the goal's check passed.

import { codeSpan } from "../../../lib/base/text.ts";
import { diffStat, snapshot } from "../../../lib/work/git/snapshot.ts";
import { giveUp, tryRepair, waitForIdleAgent } from "../agent.ts";
import { changedSince, wasUntracked } from "../changes.ts";
import { areFlowsStale } from "../flows.ts";
import { type Result, skipped } from "../journey.ts";
import { testCommand } from "../project.ts";
import { testsFailed } from "../prompt.ts";
import { publicCommand } from "../public-text.ts";
import type { Run } from "../run.ts";
import { execute, outputTail, permit } from "../shell.ts";
import { look } from "./look.ts";

const MAX_REPAIRS = 3;

export async function test(run: Run): Promise<Result> {
  const { dock, journey } = run;
  const check = journey.check ?? testCommand(dock.ctx.cwd, journey.root);
  const before = await snapshot(journey.root);
  if (check && journey.tested !== before) {
    await run.save({ check, checkedFrom: Date.now() });
    let { text, isError } = await execute(run, await permit(run, check));
    // Somebody edited while they ran. Only once more, since it may be the tests themselves that write.
    if ((await changedSince(run, before)).length > 0) {
      await waitForIdleAgent(run);
      ({ text, isError } = await execute(run, await permit(run, check)));
    }
    if (isError && (await tryRepair(run, "test", MAX_REPAIRS, testsFailed(check, text)))) return { back: "test" };
    if (isError) return giveUp(run, "test", "The tests still fail", outputTail(text));
  }
  const [tested, reviewed] = [await snapshot(journey.root), journey.review?.tree];
  const changed = reviewed ? (await diffStat(journey.root, reviewed, tested)).files : [];
  await run.save({ tested, unreviewed: changed.filter((path) => !wasUntracked(journey, path)) });
  // Every later change comes through here. The pages are known by now, so only a failure costs a request.
  if (await areFlowsStale(run)) {
    const repairs = journey.repairs.look;
    const outcome = await look(run);
    await run.save({ outcomes: { ...journey.outcomes, look: outcome } });
    run.view.stageEnded("look", outcome);
    if (repairs !== journey.repairs.look) return { back: "test" };
  }
  if (!check) return skipped("no test command was found", "name one with --check");
  return { text: `${codeSpan(publicCommand(check, journey.root))} passed` };
}
