// pi applies `--model`, `--thinking` and a repository's model to any session that it opens. This gives a cropped
// session the model and thinking level of its original instead.
import type { CustomEntry, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

export const CROP_ENTRY = "drydock:crop";

export interface CropEntry {
  version: 1;
  /** Only until the session has been opened once. */
  selection?: { provider: string; id: string; thinking: ReturnType<ExtensionAPI["getThinkingLevel"]> };
}

export async function restoreModel(pi: ExtensionAPI, ctx: ExtensionContext, note: CustomEntry): Promise<void> {
  const selection = (note.data as CropEntry | undefined)?.selection;
  if (!selection) return;
  const { provider, id, thinking } = selection;
  const model = ctx.modelRegistry.find(provider, id);
  if (model && (ctx.model?.provider !== provider || ctx.model.id !== id)) await pi.setModel(model);
  if (pi.getThinkingLevel() !== thinking) pi.setThinkingLevel(thinking);
  pi.appendEntry(CROP_ENTRY, { version: 1 } satisfies CropEntry);
}
