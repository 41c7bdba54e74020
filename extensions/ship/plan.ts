// `--plan`: the model reads and proposes steps, and nothing is built until the user has approved them.

import { count, oneLine } from "../../lib/base/text.ts";
import { withoutThoughts } from "../../lib/base/thoughts.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { runModel } from "./agent.ts";
import { choose } from "./choose.ts";
import type { Run } from "./run.ts";
import { numbered, PLAN_FIRST } from "./start-prompt.ts";

/** The limits of a goal. */
export const MAX_STEPS = 100;
export const MAX_STEP_CHARS = 500;
const [APPROVE, EDIT, REJECT] = ["Approve", "Edit", "Reject"];
const NUMBER = /^ ?(?:#+ |\*\*)?(?:Step )?(\d+)[.):] +/i;

/** The approved steps. Throws if the user rejects them, or cannot be asked. */
export async function approvedPlan(run: Run, task: string): Promise<string[]> {
  const { dock, journey } = run;
  const proposed = journey.plan?.steps;
  if (proposed && journey.plan?.approved) return proposed;
  let steps = proposed ?? (await propose(run, task));
  // With no UI, `--yes` agrees only to a plan that an earlier run has printed.
  if (!dock.ctx.hasUI && !(proposed && run.yes)) {
    await run.save({ plan: { steps } });
    throw new Error(
      `The plan:\n${numbered(steps).join("\n")}\nNobody can be asked here; /ship resume --yes approves it.`,
    );
  }
  while (dock.ctx.hasUI) {
    await run.save({ plan: { steps } });
    const answer = await choose(run, "Build it by this plan?", numbered(steps), [APPROVE, EDIT, REJECT]);
    if (answer === APPROVE) break;
    if (!answer) throw new Error("The plan waits for your answer.");
    if (answer === REJECT) {
      await run.save({ plan: {} });
      throw new Error(
        "You rejected the plan, and no file was changed. Tell the model what you want; a resume plans anew.",
      );
    }
    steps = (await edit(run, steps)) ?? steps;
  }
  await run.save({ plan: { steps, approved: true } });
  return steps;
}

async function propose(run: Run, task: string): Promise<string[]> {
  const { dock } = run;
  let answer = "";
  toolsOf(dock).declare("grep", "find", "ls");
  const unlisten = dock.pi.on("message_end", ({ message }) => {
    if (message.role === "assistant")
      answer = message.content
        .map((part) => (part.type === "text" ? withoutThoughts(part.text, { mayQuote: true }) : ""))
        .join("\n");
  });
  run.planning = true;
  await runModel(run, `${PLAN_FIRST}\n${task}`).finally(() => {
    run.planning = false;
    unlisten();
  });
  const steps = stepsIn(secretGuard(dock).mask(answer)).map((step) => oneLine(step, MAX_STEP_CHARS));
  if (steps.length === 0) throw new Error("The model gave no numbered plan. Its last answer may say why.");
  if (steps.length > MAX_STEPS) throw new Error(`The plan has ${count(steps.length, "step")}; the limit is 100.`);
  return steps;
}

/** The longest numbered list of an answer, each step with what is nested under it. A shorter one may be its questions. */
export function stepsIn(answer: string): string[] {
  const lists: string[][] = [];
  let open = false;
  for (const line of answer.replace(/^```[\s\S]*?^```/gm, "").split("\n")) {
    const [marker, number] = line.match(NUMBER) ?? [];
    const list = lists.at(-1);
    if (marker) {
      const step = marker.includes("**") ? line.slice(marker.length).replace("**", "") : line.slice(marker.length);
      if (list && (Number(number) > 1 || (open && list.length > 0 && !marker.includes("#")))) list.push(step);
      else lists.push([step]);
      open = true;
    } else if (list && open && /^(\s+\S|[-*] )/.test(line)) list[list.length - 1] += ` ${line.trim()}`;
    else if (line.trim()) open = false;
  }
  return lists.reduce((best, list) => (list.length >= best.length ? list : best), []);
}

/** Gives nothing if the user leaves the editor. Text that is over a limit comes back to them as they wrote it. */
async function edit(run: Run, steps: string[]): Promise<string[] | undefined> {
  const { dock, signal } = run;
  for (let text: string | undefined = numbered(steps).join("\n"); ; ) {
    const before: string = text;
    text = await queueDialog(dock, signal, (ui) => ui.editor("The plan, one step on each line", before));
    if (text === undefined) return undefined;
    const lines = secretGuard(dock).mask(text).split("\n");
    const edited = lines.map((line) => line.trim().replace(NUMBER, "")).filter(Boolean);
    if (edited.length > 0 && edited.length <= MAX_STEPS && edited.every((it) => it.length <= MAX_STEP_CHARS))
      return edited;
    await say(dock.ctx, "A plan has 1 to 100 steps, of up to 500 characters each.", "warning");
  }
}
