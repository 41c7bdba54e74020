// The one question at the start of a journey. coverage.ts says which calls a yes covers.

import { findService } from "../../lib/app/other-features.ts";
import { commandLine } from "../../lib/base/shell/quote.ts";
import { compactNumber, duration, listSome, oneLine } from "../../lib/base/text.ts";
import { money } from "../../lib/domain/budget.ts";
import { listPaths } from "../../lib/domain/commit/staged.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { git } from "../../lib/work/git/git.ts";
import { remotesOf, stripUrlCredentials } from "../../lib/work/git/repo.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { isTrustedByUser } from "../../lib/work/trust/trusted.ts";
import { defaultCheck } from "./checks.ts";
import { choose } from "./choose.ts";
import { destinationOf, digestOf } from "./coverage.ts";
import { flowDigests } from "./flow-digests.ts";
import { isNewWork, type Journey, STAGES, type StageName } from "./journey.ts";
import { devCommand } from "./project.ts";
import { pushRemote } from "./remote.ts";
import { titleOf } from "./report.ts";
import type { Run } from "./run.ts";
import type { Consent } from "./terms.ts";
import { olderUntracked } from "./untracked.ts";

const [YES, YES_AND_ASK, NO] = ["Yes", "Yes, and ask me about the untracked files", "No"];

/** What the dialog shows. */
interface Listing {
  branch: string;
  base: string;
  check?: string;
  dev?: string;
  flows: Record<string, string>;
  untracked: string[];
}

/**
 * For each stage after `branch`, and it acts once in a run. The branch's own files may name other commands than those
 * that were shown before it was checked out.
 */
export async function settleTerms(run: Run): Promise<void> {
  const { dock, journey } = run;
  if (run.termsSettled || isAhead(journey, "branch")) return;
  // Settled before the model starts, so that it cannot choose its own checks.
  if (!journey.check && isAhead(journey, "test"))
    await run.save({ check: await defaultCheck(dock.ctx.cwd, journey.root) });
  await askForConsent(run, journey.branch ?? "", journey.base ?? "");
  // A watch has yet to check its branch out.
  run.termsSettled = journey.stage !== "watch";
}

/** Asks, unless the user has agreed to all of it before. A no throws. With no UI the journey stops at the push instead. */
export async function askForConsent(run: Run, branch: string, base: string): Promise<void> {
  const { dock, journey } = run;
  const { root } = journey;
  const mode = findService(dock, "drydock:permissions")?.value ?? "always-approve";
  if (!dock.ctx.hasUI || (run.yes && mode === "always-approve")) return;
  const check =
    journey.check ??
    (journey.stage === "branch" || journey.stage === "watch" ? await defaultCheck(dock.ctx.cwd, root) : undefined);
  const mayLook = isAhead(journey, "look") || Boolean(journey.flows?.length);
  const looks = mayLook && toolsOf(dock).own("dev") && toolsOf(dock).own("probe");
  const dev = looks ? devCommand(dock.ctx.cwd, root) : undefined;
  const flows = looks && isTrustedByUser(dock) ? flowDigests(root) : {};
  const consent: Consent = {
    flows,
    check: digestOf(run, check),
    dev: digestOf(run, dev),
    destination: await destinationOf({ ...journey, branch }),
  };
  const old = journey.consent;
  if (old?.check === consent.check && old.destination === consent.destination && (!dev || old.dev === consent.dev))
    return;
  const untracked = journey.stage === "branch" ? await olderUntracked(journey) : [];
  const name = oneLine(titleOf(journey) ?? branch, 50);
  const heading = old ? `This has changed. Go on with ${name}?` : `Ship ${name}?`;
  const rows = secretGuard(dock).maskAll(await describe(run, { branch, base, check, dev, flows, untracked }));
  const answer = await choose(run, heading, rows, [
    YES,
    ...(untracked.length > 0 && run.mayAsk ? [YES_AND_ASK] : []),
    NO,
  ]);
  if (answer !== YES && answer !== YES_AND_ASK) throw new Error("You did not agree, so nothing more was done.");
  run.leavesUntracked ||= answer === YES && untracked.length > 0;
  await run.save({ consent });
}

function isAhead({ stage }: Journey, other: StageName): boolean {
  return stage !== undefined && STAGES.indexOf(stage) <= STAGES.indexOf(other);
}

async function describe(run: Run, { branch, base, check, dev, flows, untracked }: Listing): Promise<string[]> {
  const { dock, journey } = run;
  const { root, card, issue, budget, costBudget, timeLimitMs } = journey;
  const limits = [
    budget && `${compactNumber(budget)} tokens`,
    costBudget && money(costBudget),
    timeLimitMs && duration(timeLimitMs),
  ];
  const remote = await pushRemote({ ...journey, branch });
  const source = (await remotesOf(root)).find((it) => base.startsWith(`${it}/`));
  const address = remote && (await git(root, ["remote", "get-url", "--push", "--all", "--", remote]));
  const opens = journey.pr ? `look after ${journey.pr.url}` : "open a draft pull request, keep it up to date";
  const rows: [label: string, text: string | false | undefined][] = [
    ["Fetch", source && `${commandLine("git", "fetch", source)}, and merge ${base} in when needed`],
    ["Checks", check ?? "none were found; name them with --check"],
    ["Server", dev],
    [
      "Flows",
      listSome(
        Object.keys(flows).map((name) => oneLine(name, 64)),
        5,
      ),
    ],
    ["Lanes", toolsOf(dock).own("swarm") && "review the change, fix what they confirm, merge the fixes"],
    ["Commit", `git add --all, git commit${remote ? "" : `, on ${branch}`}`],
    ["Push", remote && `${commandLine("git", "push", remote, branch)}, also for later fixes`],
    ["Remote", address && stripUrlCredentials(address)],
    ["GitHub", remote && `${opens}, rerun a flaky job`],
    ["Replies", remote && "answer reviewers; you read each reply first"],
    [
      "Card",
      remote &&
        card &&
        (issue ? `merging closes ${card.key}` : `link ${card.key} and move it; you are asked at the end`),
    ],
    ["Budget", limits.filter(Boolean).join(", ")],
    ["Left out", untracked.length > 0 && `untracked: ${listPaths(untracked, 3)}`],
  ];
  const first = journey.plan && !journey.plan.approved && isNewWork(journey) ? " A plan comes first." : "";
  return [
    ...rows.flatMap(([label, text]) => (text ? `${label.padEnd(9)}${text}`.split("\n") : [])),
    `A yes covers these calls, and none of the model's own.${first}`,
  ];
}
