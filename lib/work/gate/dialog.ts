import { relative } from "node:path";
import { isInside, realPath, shortPath } from "../../base/paths.ts";
import { count, oneLine, stripControls } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { queueDialog } from "../../ui/dialogs.ts";
import { dialogSize, escapeControls, pageThrough, wrapRows } from "../../ui/pages.ts";
import { approverOf } from "./approval.ts";
import type { Facts, Question } from "./call.ts";
import { NOT_ANSWERED, rejected } from "./prompt.ts";
import type { Answer, Ask, Choice, Decision, Refusal } from "./rule.ts";

const SHOW_ALL = "Show all of it";
/** The heading, and the gap above the reasons. */
const HEADING_LINES = 2;
const USUAL: Choice[] = [
  { label: "Allow once", effect: "allow", pick: () => ({ allowed: true }) },
  { label: "Reject", effect: "reject", pick: () => rejection() },
  {
    label: "Reject with a note",
    effect: "reject",
    typed: true,
    pick: async (ui, signal) => {
      const note = await ui.input("Note to the model", "", { signal });
      return rejection(note?.trim());
    },
  },
];

const YES_OR_NO: Choice[] = [
  { label: "Yes", effect: "allow", pick: () => ({ allowed: true }) },
  { label: "No", effect: "reject", pick: () => rejection() },
];

function rejection(note?: string): Refusal {
  return { allowed: false, kind: "rejected", note: note || undefined, reason: rejected(note) };
}

/** A caller's own question, in the form of a rule's. */
export function askOf({ heading, detail }: Question): Ask {
  return { outcome: "ask", heading, reason: detail, instead: YES_OR_NO, inEditor: { reason: `${heading}\n${detail}` } };
}

/** Shows the call with every rule's reason and choices. Gives nothing if what it would show, or showed, is stale. */
export async function askAbout(
  dock: Dock,
  facts: Facts,
  given: Ask[],
  signal?: AbortSignal,
): Promise<Decision | undefined> {
  const terminal = dock.ctx.mode === "tui";
  const inEditor = approverOf(dock);
  const asks = inEditor
    ? given.map((ask) => ({ ...ask, ...ask.inEditor }))
    : sharingRoom(given, dialogSize(terminal).columns);
  const who = facts.lane ? ` in lane ${oneLine(facts.lane.label, 40)}` : "";
  const choices = (asks.find((ask) => ask.instead)?.instead ?? USUAL).toSpliced(
    1,
    0,
    ...asks.flatMap((ask) => ask.also ?? []),
  );
  const heading = asks.find((ask) => ask.heading)?.heading ?? `Allow ${facts.tool}${who}?`;
  const [subject, reasons] = [subjectOf(facts), stripControls(asks.map((ask) => ask.reason).join("\n"))];
  const short = terminal
    ? shortened(
        subject,
        reasons,
        choices.map(({ label }) => label),
      )
    : undefined;
  if (short) {
    const pages = { title: heading, rows: `${subject}\n\n${reasons}`.split("\n"), answers: ["Back"], terminal };
    choices.push({
      label: SHOW_ALL,
      effect: "look",
      pick: async (ui, signal) => void (await pageThrough(ui, signal, pages)),
    });
  }
  const title = stripControls(`${heading}\n${short ?? `${subject}\n\n${reasons}`}`);
  const labels = choices.map(({ label }) => stripControls(label));
  const change = asks.find((ask) => ask.inEditor)?.inEditor?.change;
  const isStale = async (): Promise<boolean> => (await Promise.all(asks.map((ask) => ask.isStale?.()))).includes(true);
  const answer = await queueDialog(dock, signal, async (ui, signal): Promise<Answer | "stale" | undefined> => {
    if (await isStale()) return "stale";
    while (!signal.aborted) {
      const choice = inEditor
        ? await inEditor({ facts, subject, reasons, change, choices }, signal)
        : choices[labels.indexOf((await ui.select(title, labels, { signal, blockedKind: "permission" })) ?? "")];
      // An editor has no Esc that means no: it has cancelled the run, or could not ask.
      if (!choice) return inEditor ? undefined : rejection();
      const picked = await choice.pick(ui, signal);
      if (picked) return picked.allowed && (await isStale()) ? "stale" : picked;
    }
    return undefined;
  });
  if (answer === "stale") return undefined;
  return answer ? { ...answer, by: "user" } : { allowed: false, kind: "cancelled", reason: NOT_ANSWERED, by: "nobody" };
}

/** The fixed sentences stand first, so that a long review neither pushes them out nor seems to have said them. */
function sharingRoom(asks: Ask[], columns: number): Ask[] {
  const fixed = asks.filter((ask) => !ask.leaving);
  if (fixed.length === 0) return asks;
  const labels = fixed.flatMap((ask) => ask.also ?? []).map(({ label }) => label);
  const sentences = fixed.map((ask) => ask.reason);
  const taken = wrapRows(sentences, columns).length + 1 + wrapRows(labels, columns - 2).length;
  const filling = asks.flatMap((ask) => (ask.leaving ? { ...ask, ...ask.leaving(taken) } : []));
  return [...fixed, ...filling.map((ask) => ({ ...ask, reason: `\n${ask.reason}` }))];
}

/** The dialog's text cut to the terminal, if it would push the choices off the screen. */
function shortened(subject: string, reasons: string, labels: string[]): string | undefined {
  const { columns, lines } = dialogSize(true);
  const [above, below] = [wrapRows(subject.split("\n"), columns), wrapRows(reasons.split("\n"), columns)];
  const room = lines - wrapRows(labels, columns - 2).length - HEADING_LINES;
  if (above.length + below.length <= room) return undefined;
  const left = Math.max(2, room - 2);
  const top = above.slice(0, Math.max(left - below.length, Math.ceil(left / 2)));
  const bottom = below.slice(0, left - top.length);
  const hidden = above.length + below.length - top.length - bottom.length;
  return [...top, `… NOT SHOWN: ${count(hidden, "line")}`, "", ...bottom].join("\n");
}

/** A command is shown whole, with its control characters made visible: what is hidden cannot be approved. */
function subjectOf({ shell, writes, reads, input, cwd }: Facts): string {
  const root = realPath(cwd);
  const shown = (path: string): string => (isInside(root, path) ? relative(root, path) || "." : shortPath(path));
  if (!shell) {
    const path = "path" in input || "file_path" in input ? (writes[0] ?? reads[0]) : undefined;
    if (path) return escapeControls(shown(path));
    const text = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
    return escapeControls(
      Object.entries(input)
        .map(([key, value]) => `${key}: ${text(value)}`)
        .join("\n"),
    );
  }
  const folder = shown(realPath(shell.cwd));
  return escapeControls(folder === "." ? shell.command : `${shell.command}\n(in ${folder})`);
}
