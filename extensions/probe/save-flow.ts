// Saving the steps that have just passed as a flow. The file is meant to be committed, and replayed on other machines.
import { relative } from "node:path";
import { reachOf } from "../../lib/base/address.ts";
import { toByteString } from "../../lib/base/byte-string.ts";
import { realPath, withSlashes } from "../../lib/base/paths.ts";
import { MASK } from "../../lib/base/secrets/found.ts";
import { count } from "../../lib/base/text.ts";
import { worktreeOf } from "../../lib/domain/dev/servers.ts";
import { FLOWS } from "../../lib/domain/flows.ts";
import { describeKept, describeRecovery } from "../../lib/work/files/outcome.ts";
import { look } from "../../lib/work/files/state.ts";
import { changeFiles } from "../../lib/work/files/transaction.ts";
import type { SecretGuard } from "../../lib/work/secrets/guard.ts";
import { MAX_FLOW } from "./flow-file.ts";
import type { Request } from "./schema.ts";
import type { Target } from "./target.ts";

const LOCAL_PORT = /(localhost|127\.0\.0\.1|\[::1\])(:|%3A)\d/i;

/** One step to a line, so that it reads and diffs as a list. It throws why this is no flow. */
function flowText(history: Request, { url, env, cwd }: Target, guard: SecretGuard): string {
  const { viewport, colorScheme, dialogs, waitFor } = history;
  const root = realPath(worktreeOf(cwd));
  const steps = (history.steps ?? []).map(({ action, selector, value }) => ({
    action,
    selector,
    value: action === "upload" ? withSlashes(relative(root, value ?? "")) : value,
  }));
  if (steps.length === 0) throw new Error("it has no steps. Add an `expect` for what it proves");
  const route = env || reachOf(url) === "own" ? url.pathname + url.search + url.hash : url.href;
  const settings = JSON.stringify({ version: 1, route, viewport, colorScheme, dialogs }, null, 2).slice(0, -2);
  const lines = steps.map((step) => `    ${JSON.stringify(step, null, 1).replace(/\n */g, " ")}`);
  const last = waitFor?.trim() ? `,\n  "waitFor": ${JSON.stringify(waitFor)}` : "";
  const text = `${settings},\n  "steps": [\n${lines.join(",\n")}\n  ]${last}\n}\n`;
  if (steps.length > MAX_FLOW.steps || Buffer.byteLength(text) > MAX_FLOW.bytes)
    throw new Error(`it is over the limit of ${MAX_FLOW.steps} steps or ${MAX_FLOW.bytes / 1000} KB. Split it`);
  const typed = [url.href, waitFor ?? "", ...steps.flatMap(({ selector = "", value = "" }) => [selector, value])];
  if (typed.some((it) => it.includes(MASK) || guard.find(it).length > 0))
    throw new Error("its route or a step holds a secret. Use made-up values");
  if (LOCAL_PORT.test(text)) throw new Error("it names a local port, which will be another next time. Use paths");
  return text;
}

/** Gives the sentence that says what was saved. */
export async function saveFlow(
  name: string,
  history: Request,
  target: Target,
  { guard, signal }: { guard: SecretGuard; signal: AbortSignal },
): Promise<string> {
  const bytes = Buffer.from(flowText(history, target, guard));
  const [root, file] = [worktreeOf(target.cwd), `${FLOWS}/${name}.json`];
  const path = toByteString(file);
  const notes: string[] = [];
  let replaces = false;
  const { kept } = await changeFiles({
    root,
    cwd: target.cwd,
    label: "save",
    signal,
    onRecovery: (recovery) => notes.push(describeRecovery(recovery)),
    plan: () => {
      const from = look(root, path);
      if (from.kind !== "absent" && from.kind !== "file") throw new Error(`${file} is not a plain file`);
      replaces = from.kind === "file";
      return [{ path, from, to: { kind: "file", mode: from.kind === "file" ? from.mode : 0o644, bytes } }];
    },
  });
  const steps = count(history.steps?.length ?? 0, "step");
  if (kept.length > 0) notes.push(describeKept(kept));
  const saved = `${replaces ? "Replaced" : "Saved"} ${file} (${steps}). Replay it with \`flow\`; as a goal's check it is flow:${name}.`;
  return [saved, ...notes].join("\n");
}
