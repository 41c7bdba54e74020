// pi's own display, fed with our preview. Left alone it previews with pi's matcher, which disagrees with ours.
import { createEditToolDefinition, type EditToolDetails, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../lib/base/lazy.ts";
import { stripControls } from "../../lib/base/text.ts";
import { normalizeArguments } from "./arguments.ts";
import type { parameters } from "./schema.ts";

type Tool = ToolDefinition<typeof parameters, EditToolDetails | undefined>;
type Renderers = Required<Pick<Tool, "renderCall" | "renderResult">>;
type Context = Parameters<Renderers["renderCall"]>[2];

interface State {
  /** The state of pi's renderers. It starts afresh at each drawing, so a preview never outlives its call. */
  row?: object;
  previewing?: boolean;
  preview?: EditToolDetails;
}

const builtIn = createEditToolDefinition(".") as Renderers;

export const renderers: Renderers = {
  renderCall(args, theme, context) {
    const state: State = context.state;
    state.row = {};
    const inner = { ...forBuiltIn(context), argsComplete: false };
    const component = builtIn.renderCall(inner.args, theme, inner);
    if (!context.isPartial) return component;
    if (state.preview) {
      builtIn.renderResult(
        { content: [], details: forScreen(state.preview) },
        { expanded: false, isPartial: true },
        theme,
        inner,
      );
    } else if (context.argsComplete && !state.previewing) {
      state.previewing = true;
      // A call that cannot be previewed may still work, after an earlier one. If it does not, its result says why.
      preview(args, context).catch(() => {});
    }
    return component;
  },
  renderResult(result, options, theme, context) {
    const content = result.content.map((part) =>
      part.type === "text" ? { ...part, text: stripControls(part.text) } : part,
    );
    return builtIn.renderResult({ content, details: forScreen(result.details) }, options, theme, forBuiltIn(context));
  },
};

function forScreen(details: EditToolDetails | undefined): EditToolDetails | undefined {
  return details?.diff ? { ...details, diff: stripControls(details.diff) } : undefined;
}

function forBuiltIn(context: Context): Context {
  const given: { path?: string; file_path?: string } = context.args ?? {};
  const args = { path: given.path ?? given.file_path ?? "", edits: [] };
  return { ...context, args, state: context.state.row, lastComponent: undefined };
}

async function preview(args: unknown, { state, cwd, invalidate }: Context): Promise<void> {
  const { previewEdit } = await lazy(() => import("./run.ts"));
  state.preview = await previewEdit(normalizeArguments(args), cwd);
  invalidate();
}
