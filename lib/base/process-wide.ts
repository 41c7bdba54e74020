/** One value for the whole process. Each manifest entry has its own copy of a module, and `/reload` makes them anew. */
export function processWide<T>(name: string, create: () => T): T {
  const holder = globalThis as Record<symbol, T | undefined>;
  const key = Symbol.for(`pi-drydock.${name}`);
  holder[key] ??= create();
  return holder[key];
}
