import { oneLine, stripControls } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { changeRows } from "../../ui/change-rows.ts";
import { queueDialog } from "../../ui/dialogs.ts";
import { plainLines, type Row, revealed, textRows } from "../../ui/question-rows.ts";
import { approverOf } from "./approval.ts";
import type { Facts, Question } from "./call.ts";
import { type Description, describe } from "./describe.ts";
import { NOT_ANSWERED, rejected } from "./prompt.ts";
import type { Answer, Ask, Choice, Decision, Refusal } from "./rule.ts";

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
  return { outcome: "ask", heading, reason: detail, instead: YES_OR_NO, shows: { text: detail } };
}

/** Shows the call with every rule's reason and choices. Gives nothing if what it would show, or showed, is stale. */
export async function askAbout(
  dock: Dock,
  facts: Facts,
  asks: Ask[],
  signal?: AbortSignal,
): Promise<Decision | undefined> {
  const inEditor = approverOf(dock);
  const who = facts.lane ? ` in lane ${oneLine(facts.lane.label, 40)}` : "";
  const choices = (asks.find((ask) => ask.instead)?.instead ?? USUAL).toSpliced(
    1,
    0,
    ...asks.flatMap((ask) => ask.also ?? []),
  );
  const heading = asks.find((ask) => ask.heading)?.heading;
  const call = await describe(dock, facts);
  const question = {
    title: stripControls(heading ?? `Allow ${facts.tool}${who}?`),
    rows: inEditor ? [] : rowsOf(call, asks, whoAsks(dock, asks), dock.ctx.mode === "tui"),
    note: stripControls(asks.flatMap((ask) => ask.shows?.note ?? []).join("\n")),
    choices: choices.map(({ label }) => revealed(label)),
    selected: asks.some((ask) => ask.risky) ? choices.findIndex(({ effect }) => effect === "reject") : 0,
  };
  const reasons = stripControls([heading ?? call.does, ...asks.flatMap(wordsOf)].join("\n"));
  const subject = [call.subject, ...plainLines(call.accepted)].filter(Boolean).join("\n");
  const approval = { facts, subject, reasons, change: asks.find((ask) => ask.change)?.change, choices };
  const isStale = async (): Promise<boolean> =>
    (await Promise.all([call, ...asks].map((it) => it.isStale?.()))).includes(true);
  const answer = await queueDialog(dock, signal, async (ui, signal): Promise<Answer | "stale" | undefined> => {
    if (await isStale()) return "stale";
    while (!signal.aborted) {
      const choice = inEditor
        ? await inEditor(approval, signal)
        : choices[(await ui.choose(question, { signal, blockedKind: "permission" })) ?? -1];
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

/** Names the rules by their commands, which is where the user reads about them and changes them. */
function whoAsks(dock: Dock, asks: Ask[]): string {
  const asShown = [...asks.filter(({ shows }) => !shows), ...asks.filter(({ shows }) => shows)];
  const commands = [...new Set(asShown.flatMap(({ rule }) => rule ?? []))].map((rule) => `/${rule}`);
  const isOurs = (command: string): boolean =>
    dock.features.get(command.slice(1))?.summary.startsWith(command) === true;
  if (commands.length === 0 || !commands.every(isOurs)) return "Why you are asked";
  return `Why ${commands.join(" and ")} ${commands.length > 1 ? "ask" : "asks"}`;
}

function wordsOf({ shows, reason }: Ask): string[] {
  return shows ? [shows.why, shows.text, shows.note].flatMap((part) => part || []) : [reason];
}

/**
 * The fixed sentences stand before whatever may be long, so that it neither pushes them out nor seems to have said them.
 * A plain dialog has its subject on the second line, where clients look for it.
 */
function rowsOf({ does, subject, change, accepted }: Description, asks: Ask[], who: string, terminal: boolean): Row[] {
  const plain = asks.flatMap(({ shows, reason }) => (shows ? [] : reason));
  const why = [...plain, ...asks.flatMap(({ shows }) => shows?.why ?? [])].join("\n");
  const sentences = [...textRows(does), ...(why ? textRows(`${who}: ${stripControls(why)}`, "muted") : [])];
  const named = subject ? textRows(subject, "mdCode") : [];
  const known = asks.find((ask) => ask.change)?.change;
  const texts = asks.flatMap(({ shows }) => (shows?.text ? textRows(shows.text) : []));
  const diff = known ? changeRows(known.before, known.after) : [...change(), ...accepted];
  const parts = terminal ? [sentences, [...named, ...diff], texts] : [named, sentences, diff, texts];
  return parts.filter((part) => part.length > 0).flatMap((part, at) => (at > 0 ? [...textRows(""), ...part] : part));
}
