// Cuts a tall image into parts that stay readable, where scaling it whole would not.
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import { PNG } from "pngjs";

export const MAX_SIDE = 2000;
export const MAX_PARTS = 8;
/** An image up to this many parts tall is scaled and not cut, so a phone's screenshot and a 3:4 photo stay whole. */
const TALL = 1.35;
/** Parts overlap by this share, so that a line of text on a cut is whole in the next part. */
const OVERLAP = 0.025;

/** The rows that fill one part once the width fits. */
const rowsPerPart = (width: number): number => Math.max(MAX_SIDE, width);

export function isTall(width: number, height: number): boolean {
  return height > rowsPerPart(width) * TALL;
}

/** Gives PNGs, and how many rows from the top they cover. */
export async function cutPng(bytes: Buffer, width: number, height: number): Promise<{ parts: Buffer[]; rows: number }> {
  const overlap = Math.round(rowsPerPart(width) * OVERLAP);
  const stride = rowsPerPart(width) - overlap;
  const total = Math.min(MAX_PARTS, Math.ceil((height - overlap) / stride));
  const step = Math.min(stride, Math.ceil((height - overlap) / total));
  const covered = Math.min(height, total * step + overlap);
  const reader = new PNG();
  const { data } = await promisify<Buffer, PNG>(reader.parse.bind(reader))(topOf(bytes, covered));
  const parts: Buffer[] = [];
  for (let index = 0; index < total; index++) {
    const top = index * step;
    const rows = Math.min(step + overlap, height - top);
    const part = { width, height: rows, data: data.subarray(top * width * 4, (top + rows) * width * 4) };
    // One filter, where the default tries all five on each row.
    parts.push(PNG.sync.write(part as PNG, { filterType: 2, deflateLevel: 6, deflateStrategy: 0 }));
    await new Promise(setImmediate);
  }
  return { parts, rows: covered };
}

/** The same file with a lower height in its header, so that the rest is not decoded. Interlaced rows are not in order. */
function topOf(png: Buffer, rows: number): Buffer {
  const isInterlaced = png[28] === 1;
  if (isInterlaced) return png;
  const top = Buffer.from(png);
  top.writeUInt32BE(rows, 20);
  top.writeUInt32BE(crc32(top.subarray(12, 29)), 29);
  return top;
}
