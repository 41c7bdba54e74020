// Crunch's rule on the gate. It is made when Crunch is first turned on with a UI.

import { messageOf } from "../../lib/base/text.ts";
import type { BranchState, Dock } from "../../lib/session/dock.ts";
import { setStatus } from "../../lib/ui/footer.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { setGuarding } from "../../lib/work/gate/guard.ts";
import type { Verdict } from "../../lib/work/gate/rule.ts";
import { Batch } from "./batch.ts";
import { type Change, changeOf } from "./change.ts";
import { choicesFor } from "./choices.ts";
import { Display } from "./display.ts";
import { type Explanation, explain } from "./explain.ts";
import { notChanged } from "./prompt.ts";
import { RestOfRun } from "./rest-of-run.ts";

const WHY = "Crunch is on, and holds each change for your review.";
const AGAIN = "The file changed meanwhile, so this is a new review.";

export interface Switches {
  on: BranchState<boolean>;
  /** `current`, or `provider/model[:thinking]`. */
  model: BranchState<string>;
}

export class Crunch {
  readonly display = new Display();
  readonly #dock: Dock;
  readonly #switches: Switches;
  readonly #batch: Batch;
  readonly #rest: RestOfRun;
  readonly #reviewed = new WeakSet<object>();
  #explaining = 0;

  constructor(dock: Dock, switches: Switches) {
    this.#dock = dock;
    this.#switches = switches;
    this.#batch = new Batch(dock);
    this.#rest = new RestOfRun(dock, () => this.#showStatus());
    gateOf(dock).addRule({
      name: "crunch",
      slow: true,
      wants: ({ writes, done, restores }) => switches.on.value && writes.length > 0 && !done && !restores,
      judge: (facts, signal) => this.#judge(facts, signal),
    });
  }

  turn(on: boolean): Promise<void> {
    this.#rest.end();
    this.#showStatus();
    return setGuarding(this.#dock, "crunch", on);
  }

  async #judge(facts: Facts, signal?: AbortSignal): Promise<Verdict> {
    if (this.#rest.covers(facts)) return { outcome: "run" };
    let change: Change;
    try {
      change = await changeOf(this.#dock, facts);
    } catch (error) {
      // The call is blocked, not left to fail: if the file changed first, it could succeed without a review.
      return { outcome: "block", reason: notChanged(String(facts.input.path), messageOf(error)) };
    }
    const isAgain = this.#reviewed.has(facts.input);
    this.#reviewed.add(facts.input);
    const { text, picks } = await this.#explain(change, signal);
    const batch = facts.lane ? undefined : this.#batch;
    const calls = batch?.calls() ?? [];
    const terminal = this.#dock.ctx.mode === "tui";
    const hasRow = terminal && !facts.lane && !facts.parent && !change.isForeign;
    if (hasRow && facts.partial) {
      // pi's preview is of the file as it was when the message arrived.
      const isOutdated = isAgain || calls[0]?.id !== facts.id;
      const { path, rows } = change;
      this.display.show(facts.id, picks || isOutdated ? { path, rows, picks } : undefined);
    }
    const notes = [...(isAgain ? [AGAIN] : []), text, ...(batch?.others(facts.parent ?? facts.id) ?? [])];
    const note = notes.join("\n");
    const rest = this.#rest.choiceFor(facts);
    return {
      outcome: "ask",
      reason: note,
      shows: { why: WHY, note },
      change: change.text,
      ...choicesFor({ facts, change, batch, terminal, rest }),
      // A script's or a lane's other changes may be waiting for their dialogs when the user stops, or approves the rest.
      isStale: async () => batch?.isStopped || this.#rest.covers(facts) || change.isStale(),
    };
  }

  async #explain(change: Change, signal?: AbortSignal): Promise<Explanation> {
    this.#showStatus(1);
    const explanation = await explain(this.#dock, this.#switches.model.value, change, signal);
    this.#showStatus(-1);
    return explanation;
  }

  #showStatus(moreExplaining = 0): void {
    this.#explaining += moreExplaining;
    const usual = this.#explaining > 0 ? "crunch: explaining an edit" : "crunch: edits ask first";
    const [text, short] = this.#rest.isApproved ? ["crunch: run approved", "crunch paused"] : [usual, "crunch on"];
    setStatus(this.#dock, "crunch", this.#switches.on.value ? text : undefined, short);
  }
}
