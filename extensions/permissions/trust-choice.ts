// The choice that trusts the project from an approval, where /trust-project cannot be typed.
import { hasTrustRequiringProjectResources } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import type { Ask, Choice } from "../../lib/work/gate/rule.ts";
import { askForTrust, trustQuestion } from "../../lib/work/trust/question.ts";
import { isTrustedByUser, trustFlag } from "../../lib/work/trust/trusted.ts";
import { HOW_TO_LOAD, YES } from "../../lib/work/trust/words.ts";

/** Adds the choice where a yes would hold at once. A yes allows nothing by itself: the call is judged again. */
export function withTrustChoice(dock: Dock, facts: Facts, ask: Ask): Ask {
  const { ctx } = dock;
  // A lane may hold someone else's code, and an editor's client may pick a choice by itself.
  if (facts.lane || editorOf(dock) || !dock.features.has("trust")) return ask;
  if (!ctx.isProjectTrusted() || trustFlag() !== undefined || isTrustedByUser(dock)) return ask;
  let saidYes = false;
  const trust: Choice = {
    label: `${YES}…`,
    effect: "remember",
    async pick(ui, signal) {
      try {
        saidYes = await askForTrust(trustQuestion(ctx.cwd), ui, signal);
      } catch (error) {
        await say(ctx, messageOf(error), "warning");
      }
      if (!saidYes) return undefined;
      await say(ctx, `This project is trusted.${hasTrustRequiringProjectResources(ctx.cwd) ? ` ${HOW_TO_LOAD}` : ""}`);
      return { allowed: true };
    },
  };
  return {
    ...ask,
    also: [...(ask.also ?? []), trust],
    isStale: async () => saidYes || isTrustedByUser(dock) || (await ask.isStale?.()) === true,
  };
}
