import { truncateToWidth } from "@earendil-works/pi-tui";
import { compactNumber, duration, oneLine } from "../../lib/base/text.ts";
import { type Limits, money } from "../../lib/domain/budget.ts";
import type { Goal, Step } from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { setStatus } from "../../lib/ui/footer.ts";

const WIDGET = "drydock-goal";
const STEP_ROWS = 5;

export function compactAndExact(n: number): string {
  return n < 1000 ? String(n) : `${compactNumber(n)} (${n.toLocaleString("en-US")})`;
}

export function stepLine({ text, done }: Step): string {
  return `[${done ? "x" : " "}] ${text}`;
}

export function usageLine({ tokens, cost, activeMs }: Goal): string {
  return `Tokens: ${compactAndExact(tokens)} · Active time: ${duration(activeMs)}${cost ? ` · Cost: ${money(cost)}` : ""}`;
}

export function budgetLine({ tokenBudget, costBudget, timeLimitMs }: Limits): string {
  const limits = [
    tokenBudget && compactAndExact(tokenBudget),
    costBudget && money(costBudget),
    timeLimitMs && duration(timeLimitMs),
  ];
  return `Budget: ${limits.filter(Boolean).join(" · ") || "none"}`;
}

/** The footer's figures: the tokens, and each limit with what is used of it. */
function figures({ tokens, tokenBudget, cost = 0, costBudget, activeMs, timeLimitMs }: Goal): string {
  return [
    `${compactNumber(tokens)}${tokenBudget ? ` of ${compactNumber(tokenBudget)}` : ""} tokens`,
    costBudget && `${money(cost)} of ${money(costBudget)}`,
    timeLimitMs && `${duration(activeMs)} of ${duration(timeLimitMs)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function describeGoal(goal: Goal): string {
  const { objective, status, reason, steps, check } = goal;
  return [
    `Goal: ${objective}`,
    `Status: ${status}${reason ? ` (${reason})` : ""}`,
    ...(steps.length > 0 ? ["Steps:", ...steps.map(stepLine)] : ["Steps: none"]),
    ...(check ? [`Check: ${check}`] : []),
    budgetLine(goal),
    usageLine(goal),
  ].join("\n");
}

/** The objective, and the steps around the first open one. */
function widgetRows({ objective, steps }: Goal, awaitsUser: boolean): string[] {
  const open = steps.findIndex(({ done }) => !done);
  const from = Math.max(0, Math.min(open < 0 ? steps.length : open - 1, steps.length - STEP_ROWS));
  const progress = steps.length > 0 ? ` ${steps.filter(({ done }) => done).length}/${steps.length}` : "";
  const rows = steps.slice(from, from + STEP_ROWS).map((step) => `  ${oneLine(stepLine(step))}`);
  return [
    `Goal${progress}: ${oneLine(objective)}`,
    ...rows,
    ...(awaitsUser ? ["  It goes on with your next message."] : []),
  ];
}

/** The footer item and the widget. */
export class GoalView {
  readonly #dock: Dock;
  #rows = "";

  constructor(dock: Dock) {
    this.#dock = dock;
    // pi tells no RPC client that a conversation's widgets are gone.
    dock.closing.addEventListener("abort", () => this.show(undefined));
  }

  /** `reopened`: nothing has run since its branch was opened. */
  show(goal: Goal | undefined, reopened = false): void {
    const { ui, mode } = this.#dock.ctx;
    const state = `goal ${goal?.status === "budgetLimited" ? "at its limit" : goal?.status}`;
    setStatus(this.#dock, "goal", goal && `${state} (${figures(goal)})`, state);
    const rows =
      goal && goal.status !== "complete" && !this.#dock.closing.aborted
        ? widgetRows(goal, reopened && goal.status === "active")
        : [];
    if (rows.join("\n") === this.#rows) return;
    this.#rows = rows.join("\n");
    if (rows.length === 0) ui.setWidget(WIDGET, undefined);
    else if (mode !== "tui") ui.setWidget(WIDGET, rows);
    else {
      ui.setWidget(WIDGET, (_tui, theme) => ({
        render: (width: number): string[] =>
          rows.map((row, at) => truncateToWidth(` ${theme.fg(at === 0 ? "accent" : "muted", row)}`, width, "…")),
        invalidate(): void {},
      }));
    }
  }
}
