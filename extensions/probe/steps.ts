// A call's steps: checking them, doing them in order, and saying which one failed.
import type { Locator, Page } from "playwright-core";
import { asData, oneLine } from "../../lib/base/text.ts";
import { exactAmong, type Miss, theElement } from "./elements.ts";
import { isTimeout, playwrightMessage } from "./failures.ts";
import { awaitingNewTabs } from "./new-tabs.ts";
import type { Request, Step } from "./schema.ts";
import type { Settle } from "./settle.ts";
import { ACTIONS, distanceOf, expectVisible, STEP_MS } from "./step-actions.ts";

const WAIT_MS = 15_000;
const MAX_LISTED = 10;
const KEYS = ["action", "selector", "value"];

function slipIn(step: Step): string | undefined {
  const { action, selector = "", value } = step;
  const unknown = Object.keys(step).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) return `has the unknown key \`${oneLine(unknown, 40)}\`. A step has ${KEYS.join(", ")}`;
  if (["press", "drag", "upload"].includes(action) ? !value : action === "fill" && value === undefined)
    return "needs a `value`";
  if (["click", "hover"].includes(action) && value) return "takes no `value`";
  if (action === "scroll" && value?.trim())
    return Number.isNaN(distanceOf(value)) ? "takes top, bottom or a number of pixels as its `value`" : undefined;
  return action !== "press" && !selector.trim() ? "needs a `selector`" : undefined;
}

/** Asked before anything is done, so that a call is not left half done by a slip in its last step. */
export function slipInSteps(steps: Step[] = []): string | undefined {
  for (const [at, step] of steps.entries()) {
    const slip = slipIn(step);
    if (slip) return `Step ${at + 1} (${step.action}) ${slip}.`;
  }
  return undefined;
}

type Clean = (text: string) => string;

export interface Performed {
  /** What could not be done. The page is captured either way, since it shows why. */
  failure?: { what: string; cause: Miss };
  /** The steps whose selector matched only a part of a text, with that text. */
  partial: [step: number, text: string][];
  /** Whether a step typed into a password field. */
  typedPassword: boolean;
}

export async function performSteps(page: Page, { steps = [], waitFor }: Request, settle: Settle): Promise<Performed> {
  const done: Performed = { partial: [], typedPassword: false };
  if (steps.length === 0 && !waitFor?.trim()) return done;
  const hasNewTabs = await awaitingNewTabs(page, async () => {
    let what = "";
    try {
      for (const [at, { action, selector = "", value = "" }] of steps.entries()) {
        what = `Step ${at + 1} (${action} ${selector.trim() || value})`;
        const find = async (wanted = selector): Promise<Locator> => {
          const match = await theElement(page, wanted, { ms: STEP_MS, settle, orHiddenInput: action === "upload" });
          if (exactAmong([match], wanted).length === 0) done.partial.push([at + 1, match.text]);
          // Filling a label fills its field.
          if (action === "fill" && value)
            done.typedPassword ||= await match.element.evaluate(
              (it) => (it.closest("label")?.control ?? it).type === "password",
            );
          return match.element;
        };
        await ACTIONS[action]({ page, selector: selector.trim(), value, find });
      }
      what = `waitFor ${waitFor}`;
      if (waitFor?.trim()) await expectVisible(page, waitFor, "", WAIT_MS);
    } catch (cause) {
      done.failure = { what, cause: cause as Miss };
    }
    // A timer or a response may still open a tab.
    await settle();
  });
  if (hasNewTabs) await settle();
  return done;
}

function listed(lines: string[], clean: Clean): string {
  const shown = lines.slice(0, MAX_LISTED).map((line) => oneLine(clean(line), 300));
  const more = lines.length - shown.length;
  return asData("page", [...shown, ...(more > 0 ? [`[and ${more} more]`] : [])].join("\n"));
}

export function describeFailure({ failure }: Performed, clean: Clean): string | undefined {
  if (!failure) return undefined;
  const { what, cause } = failure;
  const why = isTimeout(cause) ? "it is disabled, covered or still moving" : playwrightMessage(cause);
  const later = what.startsWith("Step") ? " Later steps were not done." : "";
  const seen = cause.seen?.length ? `\n${listed(cause.seen, clean)}` : "";
  return `${oneLine(clean(what), 130)} failed: ${oneLine(clean(why)).replace(/\.$/, "")}.${later}${seen}`;
}

export function describePartial({ partial }: Performed, clean: Clean): string | undefined {
  const lines = partial.map(([step, text]) => `Step ${step}: ${text}`);
  return lines.length > 0 ? `With no exact match, the only partial one was used:\n${listed(lines, clean)}` : undefined;
}
