// A tool's call and result on the screen. Outside text loses the frame that marks it as data for the model.
import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { getCapabilities, getImageDimensions, imageFallback, Text } from "@earendil-works/pi-tui";
import { oneLine, withoutDataTags } from "../base/text.ts";
import { type DataFrame, linesOf, partsOf } from "./markup.ts";
import { drawing, foldedRows, rowsOf } from "./rows.ts";

export { lineRenderer, reportRenderer } from "./report-view.ts";

const ROWS = 6;

type Renderers = Required<Pick<ToolDefinition, "renderCall" | "renderResult">>;

/** A rule may add a note to the result of any tool, as a part of its own, and the errors of `bash` and `edit` may quote files. */
export function hideTagsOfNotes(pi: ExtensionAPI): void {
  pi.registerToolRenderer((name, next) => {
    const usual = next();
    const draw = usual?.renderResult;
    if (!draw) return usual;
    const renderResult: typeof draw = (result, options, theme, context) => {
      const isNote = (at: number): boolean => at > 0 || (context.isError && (name === "bash" || name === "edit"));
      const content = result.content.map((part, at) =>
        part.type === "text" && isNote(at) ? { ...part, text: withoutDataTags(part.text) } : part,
      );
      return draw({ ...result, content }, options, theme, context);
    };
    return { ...usual, renderResult };
  });
}

/** Draws a call as the tool's name and `words`. The arguments may still be streaming, or be of any type. */
export function toolRenderers<Args>(
  name: string,
  words: (args: Partial<Args>) => unknown[],
  frame: DataFrame,
): Renderers {
  return {
    renderCall(args, theme) {
      const shown = words(args ?? {}).filter((word) => word && typeof word !== "object");
      return new Text(`${theme.fg("toolTitle", theme.bold(name))} ${oneLine(shown.join(" "))}`, 0, 0);
    },
    renderResult({ content }, { expanded }, theme, { showImages, cwd }) {
      const texts = content.flatMap((part) => {
        if (part.type === "text") return part.text;
        if (showImages && getCapabilities().images) return [];
        return imageFallback(part.mimeType, getImageDimensions(part.data, part.mimeType) ?? undefined);
      });
      return drawing((width) => {
        const parts = partsOf(texts.join("\n"), frame);
        const pen = { theme, root: cwd };
        if (expanded) return rowsOf(linesOf(parts, pen), width);
        const first = parts.filter(({ text }) => text).slice(0, ROWS + 1);
        return foldedRows(linesOf(first, pen), ROWS, width, theme);
      });
    },
  };
}
