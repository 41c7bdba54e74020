// Turning a stack's places in served scripts into places in source files.
import { AnyMap, originalPositionFor, type TraceMap } from "@jridgewell/trace-mapping";
import type { BrowserContext, Response } from "playwright-core";
import type { Problem } from "./record.ts";
import { valueWithin } from "./value-within.ts";

const FRAME = /^(\s+at (?:.{0,300}? \(|async )?)(https?:\/\/\S+):(\d+):(\d+)(?=\)?$)/gm;
const MAX_SCRIPTS = 30;
const MAX_MAP_BYTES = 50_000_000;
const MAP_MS = 3000;

export async function mapStacks(
  problems: Problem[],
  scripts: Map<string, Response>,
  context: BrowserContext,
): Promise<Problem[]> {
  const urls = new Set(problems.flatMap(({ text }) => [...text.matchAll(FRAME)].map(([, , url]) => url as string)));
  const own = [...urls].filter((url) => scripts.has(url) && !url.includes("/node_modules/")).slice(0, MAX_SCRIPTS);
  const maps = new Map<string, TraceMap | undefined>();
  // A frame whose map is missing or broken stays as the browser gave it.
  const load = async (url: string): Promise<unknown> =>
    maps.set(url, await mapOf(scripts.get(url) as Response, context).catch(() => undefined));
  await valueWithin(MAP_MS, Promise.all(own.map(load)));
  const place = (frame: string, lead: string, url: string, line: string, column: string): string => {
    const map = maps.get(url);
    if (!map || Number(line) < 1 || Number(column) < 1) return frame;
    const found = originalPositionFor(map, { line: Number(line), column: Number(column) - 1 });
    if (found.source === null) return frame;
    const file = found.source.replace(/^[\w-]+:\/\/[^/]*\/(\.\/)?|\?.*/g, "").replace(/^@fs\//, "/");
    return `${lead}${file}:${found.line}:${found.column + 1}`;
  };
  return problems.map((problem) => ({ ...problem, text: problem.text.replace(FRAME, place) }));
}

async function mapOf(script: Response, context: BrowserContext): Promise<TraceMap | undefined> {
  const headers = script.headers();
  const link =
    headers.sourcemap ?? [...(await script.text()).matchAll(/^\/\/[#@] sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
  if (!link || link.length > MAX_MAP_BYTES) return undefined;
  if (link.startsWith("data:")) return new AnyMap(await (await fetch(link)).text(), script.url());
  const url = new URL(link, script.url());
  // This request is pi's and not the page's, so the page does not get to aim it elsewhere.
  if (url.origin !== new URL(script.url()).origin) return undefined;
  const response = await context.request.get(url.href, { timeout: MAP_MS, maxRedirects: 0 });
  const body = await response.body();
  return body.length > MAX_MAP_BYTES ? undefined : new AnyMap(new TextDecoder().decode(body), url.href);
}
