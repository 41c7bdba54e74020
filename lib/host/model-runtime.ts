// pi's model runtimes, which hold the providers and the logins.
import { type ModelRegistry, ModelRuntime } from "@earendil-works/pi-coding-agent";

/** The runtimes that our own programs have created. The `pi` program disposes of its own. */
const open = new Set<ModelRuntime>();

/** The runtime behind a conversation's registry. The field is private to pi. */
export function runtimeOf(registry: ModelRegistry): ModelRuntime {
  return (registry as unknown as { runtime: ModelRuntime }).runtime;
}

/** Makes a runtime that must be disposed of before the process ends. */
export async function openRuntime(...options: Parameters<typeof ModelRuntime.create>): Promise<ModelRuntime> {
  const runtime = await ModelRuntime.create(...options);
  open.add(runtime);
  return runtime;
}

/** Waits until a login that is being refreshed is saved. The provider has already revoked the old one. */
export async function disposeRuntime(runtime: ModelRuntime): Promise<void> {
  await runtime.dispose();
  open.delete(runtime);
}

/** Call it just before the program exits, even if work is still running. */
export async function disposeOpenRuntimes(): Promise<void> {
  await Promise.allSettled([...open].map(disposeRuntime));
}
