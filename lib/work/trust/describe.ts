import { oneLine } from "../../base/text.ts";
import type { Change } from "./content.ts";

const SHOWN = 8;

/** One line for each change. Files that pi runs come first, so that a long list cannot hide them. */
export function describeChanges(changes: Change[]): string {
  const rank = ({ path }: Change): number => {
    if (/^\.pi\/(settings|mcp)\.json$/.test(path)) return 0;
    if (path.includes("node_modules/")) return 3;
    return /\.[cm]?[jt]sx?$/.test(path) ? 1 : 2;
  };
  const shown = changes.toSorted((a, b) => rank(a) - rank(b)).slice(0, SHOWN);
  const lines = shown.map(({ kind, path }) => `${kind.padEnd(7)} ${oneLine(path, 120)}`);
  return [...lines, ...(changes.length > SHOWN ? [`and ${changes.length - SHOWN} more`] : [])].join("\n");
}
