import type { AgentToolResult, ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { askInDialogs } from "./dialogs.ts";
import { askInEditor } from "./editor.ts";
import { Form } from "./form.ts";
import { ANSWERED, blank, CHOSE, SKIPPED, TYPED, tooLong, UNANSWERED } from "./prompt.ts";
import type { Answer, Outcome, Question } from "./schema.ts";

/** In characters. Checked here because the schema is paid for in every request. */
const MAX = { question: 10_000, label: 1000, description: 5000 };

export async function ask(dock: Dock, questions: Question[], signal?: AbortSignal): Promise<AgentToolResult<Outcome>> {
  check(questions);
  const details = await collect(dock, questions, signal);
  const { status, answers } = details;
  const text = status === "answered" ? [ANSWERED, ...answers.map(describe)].join("\n") : UNANSWERED[status];
  return { content: [{ type: "text", text }], details };
}

function check(questions: Question[]): void {
  const checkText = (path: string, field: keyof typeof MAX, text = ""): void => {
    if (text.length > MAX[field]) throw new Error(tooLong(`${path}.${field}`, text.length, MAX[field]));
    if (field !== "description" && !oneLine(text)) throw new Error(blank(`${path}.${field}`));
  };
  for (const [q, { question, options }] of questions.entries()) {
    checkText(`questions[${q}]`, "question", question);
    for (const [o, { label, description }] of options.entries()) {
      checkText(`questions[${q}].options[${o}]`, "label", label);
      checkText(`questions[${q}].options[${o}]`, "description", description);
    }
  }
}

async function collect(dock: Dock, questions: Question[], signal?: AbortSignal): Promise<Outcome> {
  const { hasUI, mode } = dock.ctx;
  if (!hasUI) return { status: "never_shown", answers: [] };
  let shown = false;
  const answers = await queueDialog(
    dock,
    signal,
    async (ui, cancel) => {
      shown = true;
      const editor = editorOf(dock);
      if (!editor) return (mode === "tui" ? showForm : askInDialogs)(ui, questions, cancel);
      const before = editor.unshown;
      const given = await askInEditor(editor, ui, questions, cancel);
      shown = editor.unshown === before;
      return given;
    },
    { asks: questions[0]?.question },
  );
  if (answers) return { status: "answered", answers };
  if (!shown) return { status: "never_shown", answers: [] };
  return { status: signal?.aborted || dock.closing.aborted ? "interrupted" : "dismissed", answers: [] };
}

async function showForm(
  ui: ExtensionUIContext,
  questions: Question[],
  cancel: AbortSignal,
): Promise<Answer[] | undefined> {
  const closed = new AbortController();
  return ui
    .custom<Answer[] | undefined>(
      (tui, theme, _keys, done) => {
        cancel.addEventListener("abort", () => done(undefined), { signal: closed.signal });
        return new Form(tui, theme, questions, done);
      },
      { blocked: { kind: "question", message: oneLine(questions[0]?.question ?? "") } },
    )
    .finally(() => closed.abort());
}

function describe({ question, chosen, typed }: Answer, index: number): string {
  const lines = chosen.map(({ number, label }) => `${CHOSE} ${number}: ${label}`);
  if (typed) lines.push(`${TYPED} ${typed}`);
  if (lines.length === 0) lines.push(SKIPPED);
  return [`Q${index + 1}. ${question}`, ...lines].join("\n").replaceAll("\n", "\n  ");
}
