// The sizes that an image's headers declare, read without decoding it. A file that is cut short declares none.

type Size = [width: number, height: number];

/** A frame may declare more than its canvas does, so a format can give several. */
export const declaredSizes = { png, jpeg, gif, webp, bmp } satisfies Record<string, (bytes: Buffer) => Size[]>;

/** Each chunk's name, and where it begins and ends. The last may be cut short. */
export function* pngChunks(bytes: Buffer): Generator<{ name: string; at: number; end: number }> {
  for (let at = 8; at + 12 <= bytes.length; ) {
    const end = at + 12 + bytes.readUInt32BE(at);
    yield { name: bytes.toString("latin1", at + 4, at + 8), at, end };
    at = end;
  }
}

function png(bytes: Buffer): Size[] {
  const sizes: Size[] = [];
  for (const { name, at } of pngChunks(bytes)) {
    if (name === "IHDR" && at + 16 <= bytes.length)
      sizes.push([bytes.readUInt32BE(at + 8), bytes.readUInt32BE(at + 12)]);
  }
  return sizes;
}

function jpeg(bytes: Buffer): Size[] {
  // Decoders pass over stray bytes and padding between segments.
  for (let at = bytes.indexOf(0xff, 2); at >= 0 && at + 9 <= bytes.length; at = bytes.indexOf(0xff, at)) {
    const marker = bytes.readUInt8(at + 1);
    const isFrame = marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (isFrame) return [[bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)]];
    const hasLength = marker > 1 && marker !== 0xff && (marker < 0xd0 || marker > 0xd9);
    at += hasLength ? 2 + bytes.readUInt16BE(at + 2) : 1;
  }
  return [];
}

function gif(bytes: Buffer): Size[] {
  if (bytes.length < 13) return [];
  const sizeAt = (at: number): Size => [bytes.readUInt16LE(at), bytes.readUInt16LE(at + 2)];
  const flags = bytes.readUInt8(10);
  let at = 13 + (flags & 0x80 ? 6 << (flags & 7) : 0);
  // Extensions, each a chain of blocks, come before the first frame.
  for (; bytes[at] === 0x21; at++) {
    for (at += 2; bytes[at]; ) at += 1 + bytes.readUInt8(at);
  }
  return bytes[at] === 0x2c && at + 9 <= bytes.length ? [sizeAt(6), sizeAt(at + 5)] : [sizeAt(6)];
}

function webp(bytes: Buffer): Size[] {
  const sizes: Size[] = [];
  for (let at = 12; at + 18 <= bytes.length; ) {
    const [chunk, length] = [bytes.toString("latin1", at, at + 4), bytes.readUInt32LE(at + 4)];
    const bits = bytes.readUInt32LE(at + 9);
    if (chunk === "VP8X") sizes.push([bytes.readUIntLE(at + 12, 3) + 1, bytes.readUIntLE(at + 15, 3) + 1]);
    if (chunk === "VP8L") sizes.push([(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1]);
    if (chunk === "VP8 ") sizes.push([bytes.readUInt16LE(at + 14) & 0x3fff, bytes.readUInt16LE(at + 16) & 0x3fff]);
    // An animation's frame holds its picture after a header of its own.
    at += 8 + (chunk === "ANMF" ? 16 : length + (length % 2));
  }
  return sizes;
}

function bmp(bytes: Buffer): Size[] {
  if (bytes.length < 26) return [];
  if (bytes.readUInt32LE(14) === 12) return [[bytes.readUInt16LE(18), bytes.readUInt16LE(20)]];
  return [[Math.abs(bytes.readInt32LE(18)), Math.abs(bytes.readInt32LE(22))]];
}
