import { stripControls } from "./outside-text.mjs";

export { asData, oneLine, stripControls } from "./outside-text.mjs";

/** A Markdown code block whose fence is longer than any run of backticks inside. */
export function fenced(text: string, language = ""): string {
  const fence = fenceFor(text);
  return `${fence}${language}\n${text}\n${fence}`;
}

export function count(n: number, one: string, many = `${one}s`): string {
  // The first use of a locale takes 5 ms.
  return `${Number.isInteger(n) && n < 1000 ? n : n.toLocaleString("en-US")} ${n === 1 ? one : many}`;
}

/** Names the first `max` items and counts the rest. */
export function listSome(items: readonly string[], max = 10): string {
  const named = items.slice(0, max).join(", ");
  return items.length > max ? `${named} and ${items.length - max} more` : named;
}

/** 1,234,567 as `1.2M`. */
export function compactNumber(n: number): string {
  if (n < 1000) return String(n);
  return n < 999_950 ? `${+(n / 1000).toFixed(1)}k` : `${+(n / 1e6).toFixed(1)}M`;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A name that is safe as a folder and as a branch. Text with no Latin letter or digit gives `lane`. */
export function slugify(text: string, max = 40): string {
  const words = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (words.match(/[a-z0-9]+/g) ?? ["lane"]).join("-").slice(0, max).replace(/-$/, "");
}

/** Inline Markdown code, so that a name such as `__init__.py` is shown as it is. */
export function codeSpan(text: string): string {
  const line = stripControls(text).replaceAll("\n", " ");
  if (!line.includes("`")) return `\`${line}\``;
  const ticks = fenceFor(line);
  return `${ticks} ${line} ${ticks}`;
}

function fenceFor(text: string): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
}

/** An error or a note for the screen: without the tags that `asData` put around outside text after a sentence of ours. */
export function withoutDataTags(text: string): string {
  return text.replace(/(?<=[^>\n]\n)<(files?|log|output|page|findings)>\n([\s\S]*?)\n<\/\1>$/gm, "$2");
}
