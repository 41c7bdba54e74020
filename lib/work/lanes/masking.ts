// What a lane is given has its secrets masked: its task, and the result of each of its calls.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { MASK } from "../../base/secrets/found.ts";
import type { Dock } from "../../session/dock.ts";
import { toolsOf } from "../gate/toolbox.ts";
import { type SecretGuard, secretGuard } from "../secrets/guard.ts";
import { ABOUT_MASKS } from "../secrets/prompt.ts";
import type { LaneSpec } from "./types.ts";

export function maskedSpec(guard: SecretGuard, spec: LaneSpec): LaneSpec {
  const { role, shared, prompt, context } = spec;
  const texts = guard.maskAll({ role, shared, prompt, context });
  const hasMask = texts.prompt.includes(MASK) || texts.shared?.includes(MASK);
  return { ...spec, ...texts, prompt: hasMask ? `${texts.prompt}\n\n${ABOUT_MASKS}` : texts.prompt };
}

/** For a lane's session, after the gate. */
export function maskResults(dock: Dock, pi: ExtensionAPI): void {
  pi.on("tool_result", ({ toolName, content }) => {
    const guard = secretGuard(dock);
    const isPublic = toolsOf(dock).added(toolName)?.unmasked === "also in lanes";
    const masked = guard.maskAll(content, isPublic ? guard.maskKnown : guard.mask);
    const hasMask = masked.some((part) => part.type === "text" && part.text.includes(MASK));
    return hasMask ? { content: [...masked, { type: "text", text: ABOUT_MASKS }], details: {} } : undefined;
  });
}
