// A bare `/swarm` after a review: pick findings, then what to do with them. It is made of plain dialogs, which the
// terminal, RPC clients and editors all have.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { count, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { coloured, linked, type Pen, spans } from "../../lib/ui/markup.ts";
import { dialogSize } from "../../lib/ui/pages.ts";
import { repoRoot } from "../../lib/work/git/repo.ts";
import { inspectWorktrees, type WorktreeState } from "../../lib/work/worktrees/records.ts";
import type { Command } from "./arguments.ts";
import { certaintyOf } from "./review/finding-text.ts";
import type { Finding } from "./review/findings.ts";
import { lastReview } from "./review/last-review.ts";
import { foldersOf, openFindings, type Report } from "./review/report.ts";
import { MAX_ITEMS } from "./schema.ts";

/** With the dialog's frame and the other rows, this fits a terminal of 24 lines. */
const PAGE = 7;
/** A row names the file only if that leaves this many columns for the title. */
const MIN_TITLE = 40;
/** Ends the bold and the colour that pi gives to all of a title. */
const PLAIN = "\x1b[0m";
const BACK = "Back";

/** Only the picker posts a review that has ended. */
export type Picked = Command | { action: "post"; report: Report };

type Ask = <T>(title: string, choices: [label: string, value: T][]) => Promise<T | undefined>;

/** Gives the command that the user picked. `nothing`: there is no finding or lane to pick from. */
export async function pick(dock: Dock): Promise<Picked | "nothing" | undefined> {
  const report = await lastReview(dock);
  const root = await repoRoot(dock.ctx.cwd).catch(() => undefined);
  const lanes = (root ? await inspectWorktrees(root) : []).filter(
    ({ merged, changes }) => !merged && changes.files.length > 0,
  );
  const findings = report ? openFindings(report) : [];
  const dismissed = report?.dismissed ?? [];
  const toPost = report?.target?.pull && findings.length + report.fixed.length > 0 ? [report] : [];
  if (findings.length + dismissed.length + lanes.length + toPost.length === 0) return "nothing";
  return queueDialog(dock, undefined, async (ui, signal) => {
    const ask: Ask = async (title, choices) => {
      const label = await ui.select(
        title,
        choices.map(([text]) => text),
        { signal },
      );
      return choices.find(([text]) => text === label)?.[1];
    };
    const folder = report && !report.target ? foldersOf(report).root : undefined;
    const pen = dock.ctx.mode === "tui" ? { theme: ui.theme, root: folder } : undefined;
    const waitingFix = ({ number = 0 }: Finding): string | undefined =>
      lanes.findLast(({ worktree: { fixes } }) => fixes?.review === report?.runId && fixes?.findings.includes(number))
        ?.worktree.slug;
    const confirmed = findings
      .filter((it) => it.verdict === "CONFIRMED" && !fixOf(it) && !waitingFix(it))
      .slice(0, MAX_ITEMS);
    for (let from = 0; ; ) {
      const page = findings.slice(from, from + PAGE);
      const step = await ask<() => Promise<Picked | undefined>>(
        `Review of the ${oneLine(report?.change ?? "change", 60)}`,
        [
          ...page.map((it) =>
            row(pen ? columnsOf(it, page, pen) : labelOf(it), () =>
              onFinding(ask, ui, signal, it, waitingFix(it), pen),
            ),
          ),
          ...only(
            findings.length > PAGE,
            row("More findings", async () => {
              from = from + PAGE < findings.length ? from + PAGE : 0;
              return undefined;
            }),
          ),
          ...toPost.map((report) => row("Post it on the pull request", async () => ({ action: "post", report }))),
          ...only(
            confirmed.length > 1,
            row(`Fix all ${confirmed.length} confirmed`, async () => ({
              action: "fix",
              findings: numbersOf(confirmed),
            })),
          ),
          ...only(
            lanes.length > 0,
            row(`See or merge ${count(lanes.length, "fix", "fixes")}`, () => onLanes(ask, lanes)),
          ),
          ...only(
            dismissed.length > 0,
            row("Take a dismissal back", () => onDismissed(ask, dismissed)),
          ),
        ],
      );
      if (!step) return undefined;
      const command = await step();
      if (command) return command;
    }
  });
}

function row(label: string, step: () => Promise<Picked | undefined>): [string, typeof step] {
  return [label, step];
}

function only<T>(condition: boolean, item: T): T[] {
  return condition ? [item] : [];
}

function numbersOf(findings: Finding[]): number[] {
  return findings.flatMap(({ number }) => number ?? []);
}

/** What has become of a finding since its review, if it needs no fix any more. */
function fixOf({ fixMerged, status }: Finding): string | undefined {
  if (status === "fixed") return "fixed";
  return fixMerged ? "fix merged" : undefined;
}

function labelOf(finding: Finding): string {
  return oneLine(`${finding.number}. [${fixOf(finding) ?? finding.severity}] ${finding.title}`, 74);
}

/** A finding's row in the terminal. The title comes first, since pi's highlight ends at the first colour. */
function columnsOf(finding: Finding, page: Finding[], { theme }: Pen): string {
  const cells = (it: Finding): [string, string, string] => [
    oneLine(`${it.number}. ${it.title}`),
    fixOf(it) ?? it.severity,
    oneLine(`${it.file.split("/").at(-1)}:${it.line}`, 24),
  ];
  const widest = (column: 0 | 1 | 2): number => Math.max(...page.map((it) => visibleWidth(cells(it)[column])));
  const [title, state, place] = cells(finding);
  const room = dialogSize(true).columns - "→ ".length - widest(1) - 2;
  const hasPlace = room - widest(2) - 2 >= Math.min(widest(0), MIN_TITLE);
  const width = Math.max(8, Math.min(widest(0), hasPlace ? room - widest(2) - 2 : room));
  const end = hasPlace ? `${" ".repeat(widest(1) - state.length)}  ${theme.fg("muted", place)}` : "";
  return `${truncateToWidth(title, width, "…", true)}  ${coloured(state, theme)}${end}`;
}

/** A finding as the title of a dialog in the terminal. */
function drawnFinding(finding: Finding, pen: Pen): string[] {
  const { theme, root } = pen;
  const place = `${finding.file}:${finding.line}`;
  const facts = [
    coloured(fixOf(finding) ?? finding.severity, theme),
    linked(theme.fg("mdCode", oneLine(place)), place, root),
    theme.fg("muted", certaintyOf(finding)),
  ];
  const below = [facts.join(theme.fg("muted", " · ")), spans(oneLine(finding.scenario, 300), pen)];
  return [oneLine(`${finding.number}. ${finding.title}`, 150), ...below.map((line) => PLAIN + line)];
}

async function onFinding(
  ask: Ask,
  ui: ExtensionUIContext,
  signal: AbortSignal,
  finding: Finding,
  waitingLane?: string,
  pen?: Pen,
): Promise<Command | undefined> {
  const findings = numbersOf([finding]);
  const about = [
    labelOf(finding),
    oneLine(`${finding.file}:${finding.line} · ${certaintyOf(finding)}`),
    oneLine(finding.scenario, 400),
  ];
  const action = await ask<"diff" | "merge" | "fix" | "prove" | "dismiss" | undefined>(
    (pen ? drawnFinding(finding, pen) : about).join("\n"),
    [
      ...only<[string, "diff"]>(waitingLane !== undefined, ["Show its fix, which is not merged", "diff"]),
      ...only<[string, "merge"]>(waitingLane !== undefined, ["Merge its fix", "merge"]),
      ...only<[string, "fix"]>(!fixOf(finding), [waitingLane ? "Fix it again" : "Fix it in a worktree", "fix"]),
      ["Prove it", "prove"],
      ["Dismiss it", "dismiss"],
      [BACK, undefined],
    ],
  );
  if (waitingLane && (action === "diff" || action === "merge")) return { action, lanes: [waitingLane] };
  if (action !== "dismiss") return action && { action, findings };
  const reason = await ui.input("Why? Later reviews are told. It may be empty.", "", { signal });
  return reason === undefined ? undefined : { action, findings, reason: reason.trim() };
}

function onLanes(ask: Ask, lanes: WorktreeState[]): Promise<Command | undefined> {
  const shown = lanes
    .slice(0, PAGE)
    .map(({ worktree: { slug } }): [string, Command] => [`Show ${slug}`, { action: "diff", lanes: [slug] }]);
  return ask<Command | undefined>("Fixes that wait to be merged", [
    ...shown,
    ...only<[string, Command]>(lanes.length > 1, ["Show all", { action: "diff" }]),
    ["Merge the finished ones into the working tree", { action: "merge" }],
    [BACK, undefined],
  ]);
}

function onDismissed(ask: Ask, dismissed: Finding[]): Promise<Command | undefined> {
  const rows = dismissed
    .slice(0, PAGE)
    .map((it): [string, Command] => [labelOf(it), { action: "undismiss", names: [String(it.number)] }]);
  return ask<Command | undefined>("Which finding is to come back?", [
    ...rows,
    ["List all", { action: "dismissed" }],
    [BACK, undefined],
  ]);
}
