// A tool's call and result on the screen. Outside text loses the frame that marks it as data for the model.
import { keyHint, type ToolDefinition, truncateToVisualLines } from "@earendil-works/pi-coding-agent";
import { getCapabilities, getImageDimensions, imageFallback, Text, truncateToWidth } from "@earendil-works/pi-tui";
import { oneLine, stripControls } from "../base/text.ts";

const ROWS = 6;
const PREVIEW_CHARACTERS = 3000;

export interface DataFrame {
  /** As given to `asData`. */
  tags: string[];
  /** The line that warns the model. */
  warning?: string;
}

type Renderers = Required<Pick<ToolDefinition, "renderCall" | "renderResult">>;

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
    renderResult: dataRenderer(frame),
  };
}

export function stripDataFrame(text: string, { tags, warning }: DataFrame): string {
  const frame = new Set([warning, ...tags.flatMap((tag) => [`<${tag}>`, `</${tag}>`])]);
  return stripControls(text)
    .split("\n")
    .filter((line) => !frame.has(line))
    .join("\n");
}

/** pi's own preview counts lines, so 50 KB of JSON on one line would fill many screens. */
function dataRenderer(frame: DataFrame): Renderers["renderResult"] {
  return ({ content }, { expanded }, theme, { showImages }) => {
    const parts = content.flatMap((part) => {
      if (part.type === "text") return part.text;
      if (showImages && getCapabilities().images) return [];
      return imageFallback(part.mimeType, getImageDimensions(part.data, part.mimeType) ?? undefined);
    });
    const text = stripDataFrame(parts.join("\n"), frame);
    if (expanded) return new Text(theme.fg("toolOutput", text), 0, 0);
    const start = theme.fg("toolOutput", text.slice(0, PREVIEW_CHARACTERS).replace(/\n+/g, "\n"));
    let drawn: { width: number; rows: string[] } | undefined;
    return {
      invalidate: () => {},
      render(width) {
        if (drawn?.width === width) return drawn.rows;
        const { visualLines, skippedCount } = truncateToVisualLines(start, ROWS, width, 0, "start");
        const hint = truncateToWidth(`${theme.fg("muted", "…")} ${keyHint("app.tools.expand", "to expand")}`, width);
        drawn = { width, rows: [...visualLines, ...(skippedCount > 0 ? [hint] : [])] };
        return drawn.rows;
      },
    };
  };
}
