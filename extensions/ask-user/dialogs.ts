// Asks the form's questions one by one, for RPC clients, which show only pi's plain dialogs.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { oneLine, stripControls } from "../../lib/base/text.ts";
import { answerTo } from "./answer.ts";
import type { Answer, Question } from "./schema.ts";

const OTHER = "Other (type an answer)";
const DONE = "Done";

export async function askInDialogs(
  ui: ExtensionUIContext,
  questions: Question[],
  signal: AbortSignal,
): Promise<Answer[] | undefined> {
  const answers: Answer[] = [];
  for (const [index, question] of questions.entries()) {
    const place = questions.length > 1 ? `(${index + 1}/${questions.length}) ` : "";
    const answer = await askOne(ui, `${place}${stripControls(question.question)}`, question, signal);
    if (!answer) return undefined;
    answers.push(answer);
  }
  return answers;
}

/** With `allow_multiple` the list comes back after each pick, until Done. */
async function askOne(
  ui: ExtensionUIContext,
  title: string,
  question: Question,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const { options, allow_multiple: many } = question;
  const picked = new Set<number>();
  const box = (on: boolean): string => (many ? `[${on ? "x" : " "}] ` : "");
  let typed = "";
  while (!signal.aborted) {
    const answer = answerTo(question, picked, typed);
    if (answer && !many) return answer;
    const rows = options.map(({ label, description }, index) => {
      const text = [label, description?.trim()].filter(Boolean).join(" - ");
      return `${box(picked.has(index))}${index + 1}. ${oneLine(text, Infinity)}`;
    });
    rows.push(`${box(typed !== "")}${typed ? `Other: ${oneLine(typed, 60)}` : OTHER}`, ...(answer ? [DONE] : []));
    const choice = await ui.select(title, rows, { signal, blockedKind: "question" });
    if (choice === undefined) return undefined;
    const index = rows.indexOf(choice);
    if (index === -1) throw new Error(`The client answered "${oneLine(String(choice))}", which was not offered.`);
    if (choice === DONE) return answer;
    if (index === options.length) typed = ((await edit(ui, title, typed, signal)) ?? typed).trim();
    else if (!picked.delete(index)) picked.add(index);
  }
  return undefined;
}

/** pi's editor dialog takes no signal, and one left open would hold up every later dialog in the queue. */
function edit(ui: ExtensionUIContext, title: string, text: string, signal: AbortSignal): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    signal.addEventListener("abort", giveUp);
    ui.editor(title, text)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", giveUp));
  });
}
