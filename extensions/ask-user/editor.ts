// Asks the questions in an editor: in one form if the editor has forms, and otherwise as lists to pick from.
import type { ElicitationPropertySchema } from "@agentclientprotocol/sdk";
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { oneLine, stripControls } from "../../lib/base/text.ts";
import type { Editor } from "../../lib/ui/editor.ts";
import { answerTo } from "./answer.ts";
import type { Answer, Question } from "./schema.ts";

const DONE = "Done";

export async function askInEditor(
  editor: Editor,
  ui: ExtensionUIContext,
  questions: Question[],
  signal: AbortSignal,
): Promise<Answer[] | undefined> {
  if (editor.hasForms) return fillIn(editor, questions, signal);
  const answers: Answer[] = [];
  for (const question of questions) {
    const answer = await pick(ui, question, signal);
    if (!answer) return undefined;
    answers.push(answer);
  }
  return answers;
}

function rowsOf({ options }: Question): string[] {
  return options.map(({ label, description }) =>
    oneLine([label, description?.trim()].filter(Boolean).join(" - "), Infinity),
  );
}

/** A form that is left wholly blank counts as dismissed. */
async function fillIn(editor: Editor, questions: Question[], signal: AbortSignal): Promise<Answer[] | undefined> {
  const properties: Record<string, ElicitationPropertySchema> = {};
  for (const [at, question] of questions.entries()) {
    const title = stripControls(question.question);
    const options = rowsOf(question).map((row, index) => ({ const: String(index + 1), title: row }));
    properties[`q${at + 1}`] = question.allow_multiple
      ? { type: "array", title, items: { anyOf: options } }
      : { type: "string", title, oneOf: options };
    properties[`q${at + 1}_other`] = { type: "string", title: "Other (type an answer)" };
  }
  const message = questions.length > 1 ? "The agent has some questions." : stripControls(questions[0]?.question ?? "");
  const filled = await editor.form(message, { properties }, signal);
  const answers = questions.map((question, at) => {
    const picked = [filled?.[`q${at + 1}`] ?? []].flat().map((number) => Number(number) - 1);
    return answerTo(question, new Set(picked), String(filled?.[`q${at + 1}_other`] ?? ""));
  });
  if (!answers.some(Boolean)) return undefined;
  return questions.map(({ question }, at) => answers[at] ?? { question, chosen: [] });
}

/** With `allow_multiple` the rest of the list comes back after each pick, until Done. */
async function pick(ui: ExtensionUIContext, question: Question, signal: AbortSignal): Promise<Answer | undefined> {
  const rows = rowsOf(question).map((row, index) => `${index + 1}. ${row}`);
  const picked = new Set<number>();
  do {
    const offered = [...(picked.size > 0 ? [DONE] : []), ...rows.filter((_, index) => !picked.has(index))];
    const choice = await ui.select(stripControls(question.question), offered, { signal, blockedKind: "question" });
    if (choice === undefined) return undefined;
    if (choice === DONE) break;
    picked.add(rows.indexOf(choice));
  } while (question.allow_multiple && picked.size < rows.length);
  return answerTo(question, picked, "");
}
