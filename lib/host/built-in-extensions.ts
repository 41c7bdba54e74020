// The extensions that the `pi` program gives each session, and its SDK does not.
import {
  createCodemodeExtension,
  createToolSearchExtension,
  type ExtensionFactory,
  type InlineExtension,
  readStoredCredential,
} from "@earendil-works/pi-coding-agent";
import { importFromPi } from "./process.ts";

export const llama: ExtensionFactory = async (pi) => {
  // Outside pi's bundle this extension is slow to load, so it is loaded only for users of llama.cpp.
  if (!process.env.LLAMA_BASE_URL && !readStoredCredential("llama.cpp")) return;
  await (await importFromPi<{ default: ExtensionFactory }>("extensions/llama/index.js")).default(pi);
};

export function builtInExtensions(mcp: ExtensionFactory): Exclude<InlineExtension, ExtensionFactory>[] {
  return [
    { name: "llama.cpp", factory: llama, builtin: true },
    { name: "codemode", factory: createCodemodeExtension(), replaceable: true, builtin: true },
    { name: "tool-search", factory: createToolSearchExtension(), replaceable: true, builtin: true },
    { name: "mcp", factory: mcp, replaceable: true, builtin: true },
  ];
}
