// Adds what a call changed to the checkpoint of its run.
import { randomUUID } from "node:crypto";
import { lazy } from "../../base/lazy.ts";
import { isInside } from "../../base/paths.ts";
import { messageOf, oneLine } from "../../base/text.ts";
import { isUnsaved, saveNow } from "../../host/unsaved-session.ts";
import type { Dock } from "../../session/dock.ts";
import type { Facts } from "../gate/call.ts";
import type { Verdict } from "../gate/rule.ts";
import { enclosingLaneRoot } from "../sandbox/lane-folders.ts";
import { appendPart, packSteps, type Recorder, recorderOf } from "./entries.ts";
import { now } from "./state.ts";
import type { Gap } from "./types.ts";
import { projectRoot, type Span, watchCall } from "./watch.ts";

const MAX_TITLE = 80;

/** What the user last sent. Each prompt is a new object, and begins a new run. */
export interface Prompt {
  text: string;
}

/** The verdict of the undo feature's rule. It lets every call run, whatever becomes of the record. */
export function recordCall(dock: Dock, facts: Facts, prompt: Prompt): Verdict | undefined {
  const root = projectRoot(dock);
  if (facts.lane && !writesInProject(facts.lane.writeRoot, root)) return undefined;
  return {
    outcome: "run",
    async decided({ allowed }) {
      if (!allowed) return undefined;
      const watch = await watchCall(dock, facts, { root });
      const begin = (): Current => runFor(dock, facts, prompt, root);
      let begun: Current | undefined;
      return {
        async after(outcome) {
          const { spans, refs, gaps: all } = await watch.after(outcome);
          const gaps = all.length > 0 && (await onlyReads(facts)) ? [] : all;
          const inBackground = begun !== undefined || facts.lane?.background;
          // A job that ends later adds to the newest run, so that the checkpoints stay in the order of their changes.
          begun = begun ? (recorderOf(dock).current ?? begin()) : begin();
          save(dock, begun, spans, gaps);
          // A feature that commits has shown the user the files. While a job runs, the user may commit too.
          const mayBeUsers = inBackground && !/\bcommit\b/.test(facts.shell?.command ?? "");
          if (refs.length === 0 || facts.source || mayBeUsers) return undefined;
          return (await lazy(() => import("./commit-note.ts"))).commitNote(dock, refs, root);
        },
      };
    },
  };
}

/** A command that we could not watch takes no checkpoint if it is known to change nothing. */
async function onlyReads({ shell, changes }: Facts): Promise<boolean> {
  return (
    shell !== undefined && !changes && (await lazy(() => import("../../base/shell/reads.ts"))).onlyReads(shell.command)
  );
}

function writesInProject(writeRoot: string | undefined, root: string): boolean {
  return (
    writeRoot !== undefined && isInside(root, writeRoot) && enclosingLaneRoot(writeRoot) === enclosingLaneRoot(root)
  );
}

type Current = NonNullable<Recorder["current"]>;

/** A typed command is a run of its own, and so is the work that a feature does between two prompts. */
function runFor(dock: Dock, { typed, source, tool, input }: Facts, prompt: Prompt, root: string): Current {
  const recorder = recorderOf(dock);
  const byFeature = source && dock.ctx.isIdle() ? `/${source}` : undefined;
  const cause = typed ? input : (byFeature ?? prompt);
  const title = typed ? `/${tool} ${input.action ?? ""}` : (byFeature ?? prompt.text);
  const { current } = recorder;
  const command = typed ? undefined : recorder.command;
  if (current && current.cause === cause && current.command === command) return current;
  const goesOn = command && current?.command === command;
  const run = goesOn ? current.run : { id: randomUUID(), title: oneLine(command?.title ?? title, MAX_TITLE), root };
  recorder.current = { run, cause, command, noted: new Set() };
  return recorder.current;
}

function save(dock: Dock, { run, noted }: Current, spans: Span[], found: Gap[]): void {
  const { overlaps, looks } = recorderOf(dock);
  const steps = spans.flatMap(({ changes, from, to }) => changes.flatMap((it) => overlaps.add({ ...it, from, to })));
  const refs = spans.flatMap(({ refs, to }) => (refs.length === 0 || looks.has(to) || !looks.add(to) ? [] : refs));
  const gaps = found.filter(({ why }) => !noted.has(why));
  for (const { why } of gaps) noted.add(why);
  if (steps.length + refs.length + gaps.length === 0) return;
  const part = { run, time: now(), refs, gaps };
  let packed: ReturnType<typeof packSteps> = [];
  try {
    packed = packSteps(steps);
  } catch (error) {
    gaps.push({ why: "failed", message: messageOf(error) });
  }
  try {
    appendPart(dock, { ...part, steps: packed });
    keepConversation(dock, run.title);
  } catch {
    // The session's file could not be written. pi still has the entry in memory, and reports the full disk itself.
  }
}

/** The record must outlive pi, also in a conversation of commands alone. */
function keepConversation({ pi, ctx }: Dock, title: string): void {
  if (!isUnsaved(ctx.sessionManager)) return;
  saveNow(ctx.sessionManager);
  if (pi.getSessionName()) return;
  // pi lists a conversation by its first prompt, so this one needs a name until it has one.
  pi.setSessionName(title);
  const unlisten = pi.on("agent_start", () => {
    unlisten();
    if (pi.getSessionName() === title) pi.setSessionName("");
  });
}
