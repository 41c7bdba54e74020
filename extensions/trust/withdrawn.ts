/**
 * The folders whose trust a no at `/reload` took back. pi still remembers its earlier yes, and would use it for the
 * next conversation there. The set outlives the reload, which our modules do not.
 */
export function withdrawn(): Set<string> {
  const holder = globalThis as Record<symbol, Set<string> | undefined>;
  const key = Symbol.for("pi-drydock.withdrawn-trust");
  holder[key] ??= new Set();
  return holder[key];
}
