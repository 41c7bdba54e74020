// How two visits differ.
import pixelmatch from "pixelmatch";
import { PNG } from "pngjs";
import type { Problem } from "./record.ts";
import type { Visit } from "./visit.ts";

export interface Difference {
  png: Buffer;
  pixels: number;
  /** From 0 to 1. */
  share: number;
  sizes: string[];
}

/** Pictures of different sizes are laid on one canvas, and what only one of them covers differs. */
export function comparePictures(first: Buffer, second: Buffer): Difference {
  const [a, b] = [PNG.sync.read(first), PNG.sync.read(second)];
  const shared = { width: Math.min(a.width, b.width), height: Math.min(a.height, b.height) };
  const crop = (picture: PNG): Buffer => {
    const part = new PNG(shared);
    PNG.bitblt(picture, part, 0, 0, shared.width, shared.height, 0, 0);
    return part.data;
  };
  const marked = new PNG(shared);
  // One browser drew both, so its smoothing of edges is no noise.
  const options = { threshold: 0.05, includeAA: true };
  const changed = pixelmatch(crop(a), crop(b), marked.data, shared.width, shared.height, options);
  const canvas = new PNG({ width: Math.max(a.width, b.width), height: Math.max(a.height, b.height) });
  canvas.data.fill(Buffer.from([255, 0, 0, 255]));
  PNG.bitblt(marked, canvas, 0, 0, shared.width, shared.height, 0, 0);
  const area = canvas.width * canvas.height;
  const pixels = changed + area - shared.width * shared.height;
  const sizes = [a, b].map(({ width, height }) => `${width}x${height}`);
  return { png: PNG.sync.write(canvas, { filterType: 2 }), pixels, share: pixels / area, sizes };
}

/** Hosts, queries, ids and stacks differ between two builds of one app, so only the rest of the first line counts. */
function comparisonKey({ kind, text }: Problem): string {
  const [line = ""] = text.split("\n", 1);
  const status = line.match(/ answered \d+$/)?.[0];
  return `${kind} ${status} ${line.replace(/https?:\/\/[^/\s]+|\?\S+/g, "").replace(/\d+/g, "0")}`;
}

export function onlyIn(side: Visit, other: Visit): Problem[] {
  const known = new Set(other.problems.map(comparisonKey));
  return side.problems.filter((problem) => !known.has(comparisonKey(problem)));
}
