// Bounds what a PDF unpacks to. A thread's heap limit does not count buffers, and pdf.js has no limit of its own.

const MAX_STREAM_MB = 32;
const MAX_PAGE_MB = 128;
/** This bounds time. It is higher because a background that pages share is unpacked for each. */
const MAX_TOTAL_MB = 512;

/**
 * Every filter, in any chain and after any encryption, writes to a byte array or a DecompressionStream. This counts
 * both for the whole thread, so call it only in a thread that does nothing else. Call its result as each page starts.
 * @type {(refuse: (why: string) => never) => () => void}
 */
export function limitInflation(refuse) {
  let total = 0;
  let beforePage = 0;
  /** @type {(added: number, stream: number) => void} */
  const count = (added, stream) => {
    total += added;
    if (stream > MAX_STREAM_MB * 2 ** 20) refuse(`a part of it unpacks to more than the limit of ${MAX_STREAM_MB} MB`);
    if (total - beforePage > MAX_PAGE_MB * 2 ** 20) refuse(`a page takes more than the limit of ${MAX_PAGE_MB} MB`);
    if (total > MAX_TOTAL_MB * 2 ** 20) refuse(`unpacking it takes more than the limit of ${MAX_TOTAL_MB} MB`);
  };
  for (const kind of [Uint8Array, Int8Array]) {
    /** @type {Function} */
    const counted = new Proxy(kind, {
      construct(target, args, subclass) {
        if (typeof args[0] === "number") count(args[0], args[0]);
        return Reflect.construct(target, args, subclass === counted ? target : subclass);
      },
    });
    Object.assign(globalThis, { [kind.name]: counted });
  }
  globalThis.DecompressionStream &&= new Proxy(DecompressionStream, {
    construct(Native, [format]) {
      const { readable, writable } = new Native(format);
      let size = 0;
      const counter = new TransformStream({
        transform(chunk, output) {
          size += chunk.length;
          count(chunk.length, size);
          output.enqueue(chunk);
        },
      });
      return { writable, readable: readable.pipeThrough(counter) };
    },
  });
  return () => {
    beforePage = total;
  };
}
