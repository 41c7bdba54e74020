// A reviewed edit's row in the terminal: the picked rows of its diff, or else pi's own display.
import { renderDiff, type Theme, type ToolRenderers } from "@earendil-works/pi-coding-agent";
import { Box, type Component, Spacer, Text } from "@earendil-works/pi-tui";
import { count } from "../../lib/base/text.ts";
import { revealed } from "../../lib/ui/question-rows.ts";

/** Older edits go back to pi's display. */
const MAX_KEPT = 500;

type Context = Parameters<NonNullable<ToolRenderers["renderCall"]>>[2];

export interface View {
  path: string;
  rows: string[];
  /** With none, all rows are shown. */
  picks?: number[];
}

interface Row {
  view?: View;
  redraw?(): void;
}

export class Display {
  readonly #rows = new Map<string, Row>();

  show(id: string, view: View | undefined): void {
    const row = this.#row(id);
    row.view = view;
    row.redraw?.();
  }

  /** The usual renderers always run, so that they can take over at any moment. */
  wrapRenderers(usual: ToolRenderers | undefined): ToolRenderers | undefined {
    const { renderCall, renderResult, renderShell } = usual ?? {};
    if (!renderCall || !renderResult || renderShell !== "self") return usual;
    const made = new WeakMap<Component, Component>();
    return {
      ...usual,
      renderCall: (args, theme, context) => {
        const row = this.#row(context.toolCallId);
        row.redraw = context.invalidate;
        const last = context.lastComponent;
        const theirs = renderCall(args, theme, { ...context, lastComponent: (last && made.get(last)) ?? last });
        if (!row.view) return theirs;
        const ours = draw(row.view, theme, context);
        // The result is drawn after the call and may clear `row.view`, so the choice between the two is made at render
        // time.
        const either: Component = {
          render: (width) => (row.view ? ours : theirs).render(width),
          invalidate: () => theirs.invalidate(),
        };
        made.set(either, theirs);
        return either;
      },
      renderResult: (result, options, theme, context) => {
        const row = this.#row(context.toolCallId);
        if (!context.isError && result.details?.diff !== row.view?.rows.join("\n")) row.view = undefined;
        return renderResult(result, options, theme, context);
      },
    };
  }

  #row(id: string): Row {
    const row = this.#rows.get(id) ?? {};
    this.#rows.set(id, row);
    if (this.#rows.size > MAX_KEPT) this.#rows.delete(this.#rows.keys().next().value ?? "");
    return row;
  }
}

function draw({ path, rows, picks }: View, theme: Theme, context: Context): Component {
  const colour = context.isError ? "toolErrorBg" : context.isPartial ? "toolPendingBg" : "toolSuccessBg";
  const box = new Box(context.outputPad, 1, (text) => theme.bg(colour, text));
  const diff = (shown: string[]): string => renderDiff(shown.map(revealed).join("\n"));
  box.addChild(new Text(`${theme.fg("toolTitle", theme.bold("edit"))} ${theme.fg("accent", revealed(path))}`, 0, 0));
  box.addChild(new Spacer(1));
  if (context.expanded || !picks) {
    box.addChild(new Text(diff(rows), 0, 0));
    return box;
  }
  box.addChild(new Text(diff(picks.map((index) => rows[index] ?? "")), 0, 0));
  const label = `Summary model's pick: ${picks.length} of ${count(rows.length, "row")}, ${rows.length - picks.length} left out.`;
  const hint = context.keyHint("app.tools.expand", "to expand");
  box.addChild(new Text(`${theme.fg("muted", label)} ${hint}`, 0, 0));
  return box;
}
