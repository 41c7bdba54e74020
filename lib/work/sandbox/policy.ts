// What a confined command may touch, as a plain value. The backends and the gate all read it through `layersOf`.
import { dirname } from "node:path";
import { isInside, realPath } from "../../base/paths.ts";

export type Mode = "off" | "workspace" | "read-only" | "strict";

/** On `pi.events`: the new `Mode`, after each change. */
export const SANDBOX_CHANNEL = "drydock:sandbox";

/** One session's sandbox, as `sandboxOf` returns it. */
export interface SandboxState {
  mode: Mode;
  /** Absolute folders that no confined command and no file tool may read, in any mode but `off`. */
  hidden: string[];
}

/**
 * Absolute paths. What none of them covers is read-only. The deepest entry decides, and for one path `hidden` beats
 * `readable` beats `writable`.
 */
export interface Policy {
  writable: string[];
  readable: string[];
  hidden: string[];
  /** Sockets, and folders of them, that a command may not connect to. Being read-only does not stop that. */
  sockets: string[];
  network: boolean;
  /** A hidden folder in whose place each command gets an empty, writable one. Linux only. */
  scratch?: string;
}

export type Access = "write" | "read" | "none";

export interface Layer {
  path: string;
  access: Access;
}

/** The policy's entries by real path, each after those that it overrides. */
export function layersOf({ writable, readable, hidden }: Policy): Layer[] {
  const entries = (paths: string[], access: Access): [string, Access][] => paths.map((it) => [realPath(it), access]);
  return [...new Map([...entries(writable, "write"), ...entries(readable, "read"), ...entries(hidden, "none")])]
    .map(([path, access]) => ({ path, access }))
    .sort((a, b) => a.path.length - b.path.length);
}

export function accessTo(layers: Layer[], realPath: string): Access {
  return layers.findLast(({ path }) => isInside(path, realPath))?.access ?? "read";
}

/** The writable folders above each protected path. Renaming one would carry that path out from under its rule. */
export function pinnedFolders(layers: Layer[]): string[] {
  const pins = new Set<string>();
  for (const { path } of layers.filter(({ access }) => access !== "write")) {
    for (let above = dirname(path); above !== dirname(above); above = dirname(above)) {
      if (accessTo(layers, above) === "write") pins.add(above);
    }
  }
  return [...pins];
}
