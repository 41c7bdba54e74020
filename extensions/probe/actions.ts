import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../lib/base/lazy.ts";
import { asData, count, messageOf, oneLine } from "../../lib/base/text.ts";
import { type Uses, unusedNote } from "../../lib/base/unused-parameters.ts";
import type { BrowserOutput } from "../../lib/contracts/browser.ts";
import { flowPath } from "../../lib/domain/flows.ts";
import { fitImage } from "../../lib/domain/images/fit.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { saveCapture } from "./captures.ts";
import { ENVS, projectAt } from "./config.ts";
import { describeConfig } from "./describe.ts";
import { spellOutFlow } from "./flow-file.ts";
import { probeGuard } from "./mask.ts";
import { viewportOf } from "./picture.ts";
import type { Problem } from "./record.ts";
import { countByKind, fitProblems, groupSimilar, inFull, shorten, total } from "./report.ts";
import type { Request } from "./schema.ts";
import { slipInSteps } from "./steps.ts";
import { bothTargets } from "./target.ts";
import { withUploads } from "./uploads.ts";
import { type Visit, visit } from "./visit.ts";
import { visitOne } from "./visit-one.ts";

const TEXT_BYTES = 5600;
const MAX_STRUCTURED = 100;
const VISITS = ["snap", "errors", "parity"] as const;
const USES: Uses<Request> = {
  selector: ["snap", "parity"],
  waitFor: VISITS,
  steps: VISITS,
  flow: VISITS,
  save: ["snap", "errors"],
};

/** A result as it is put together. */
class ResultBuilder {
  readonly #content: (TextContent | ImageContent)[] = [];
  readonly #dock: Dock;
  readonly #ctx: ExtensionContext;
  readonly data: Omit<BrowserOutput, "text"> = { pages: [] };
  #failed = false;

  constructor(dock: Dock, ctx: ExtensionContext) {
    this.#dock = dock;
    this.#ctx = ctx;
  }

  say(...lines: (string | false | undefined)[]): void {
    this.#content.push({ type: "text", text: lines.filter(Boolean).join("\n") });
  }

  async show(name: string, bytes: Buffer): Promise<string> {
    const path = await saveCapture(name, bytes);
    this.#content.push(...(await fitImage(this.#dock, this.#ctx, { bytes, name, path })));
    return path;
  }

  async page(label: string, seen: Visit, ...more: (string | false)[]): Promise<void> {
    const { url, status, problems, notes, failures, png } = seen;
    const heading = `${label && `${label}: `}${oneLine(url, 400)} (status ${status ?? "unknown"}): ${countByKind(problems)}.`;
    this.say(heading, ...failures, ...more, ...notes, seen.outline);
    this.#failed ||= failures.length > 0;
    const errors = groupSimilar(problems)
      .slice(0, MAX_STRUCTURED)
      .map(({ kind, text, count }) => ({ kind, text: shorten(text), count }));
    const screenshot = png && (await this.show(`${label || "page"}.png`, png));
    this.data.pages.push({ url, status, screenshot, errorCount: total(problems), errors });
  }

  /** Writes the problems out, and gives the line that names the file. */
  async file(sections: [heading: string, problems: Problem[]][]): Promise<string> {
    const blocks = sections.flatMap(([heading, problems]) => [`# ${heading}`, ...problems.map(inFull)]);
    this.data.file = await saveCapture("errors.txt", `${blocks.join("\n\n")}\n`);
    return `In full: ${this.data.file}`;
  }

  result(): AgentToolResult<undefined> {
    const text = this.#content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
    const structuredContent = JSON.parse(JSON.stringify({ text, ...this.data } satisfies BrowserOutput));
    return { content: this.#content, details: undefined, structuredContent, isError: this.#failed };
  }
}

export async function runProbeTool(
  dock: Dock,
  given: Request,
  ctx: ExtensionContext,
  cancel?: AbortSignal,
): Promise<AgentToolResult<undefined>> {
  const answer = new ResultBuilder(dock, ctx);
  const project = await projectAt(ctx.cwd);
  // An outline is of the selector's element, also with no picture.
  const unused = unusedNote({ ...given, selector: given.outline ? undefined : given.selector }, USES);
  if (given.action === "config") {
    answer.say((await describeConfig(dock, project, ctx.cwd)) + unused);
    return answer.result();
  }
  const unreadable = spellOutFlow(dock, given, ctx.cwd);
  if (unreadable) throw unreadable;
  checkRequest(given, ctx.cwd);
  const request = { ...given, steps: withUploads(given.steps ?? [], ctx.cwd, () => probeGuard(dock, project)) };
  const signal = AbortSignal.any(cancel ? [cancel, dock.closing] : [dock.closing]);
  if (request.action === "parity") {
    const targets = await bothTargets(project, ctx.cwd, request.route);
    const visits: Visit[] = [];
    for (const target of targets) {
      const seen = await visit(dock, target, request, { signal }).catch((error) => {
        throw new Error(`${target.env}: ${messageOf(error)}`, { cause: error });
      });
      visits.push(seen);
    }
    await parity(answer, visits as [Visit, Visit]);
  } else {
    const seen = await visitOne(dock, project, request, ctx, signal);
    const { text, whole } = fitProblems(groupSimilar(seen.problems), TEXT_BYTES);
    await answer.page(
      "",
      seen,
      text && asData("page", text),
      !whole && (await answer.file([[seen.url, seen.problems]])),
    );
  }
  if (unused) answer.say(unused.trim());
  return answer.result();
}

function checkRequest({ action, viewport, steps, keep, save }: Request, cwd: string): void {
  viewportOf(viewport);
  if (save) flowPath(cwd, save);
  const inParity = action === "parity" && (keep || save) && "parity takes neither `keep` nor `save`. Use snap.";
  const slip = slipInSteps(steps) ?? inParity;
  if (slip) throw new Error(`${slip} Nothing was done.`);
}

async function parity(answer: ResultBuilder, [local, staging]: [Visit, Visit]): Promise<void> {
  const { comparePictures, onlyIn } = await lazy(() => import("./compare.ts"));
  const { png, pixels, share, sizes } = comparePictures(local.png as Buffer, staging.png as Buffer);
  const percent = pixels > 0 && share < 0.0001 ? "under 0.01" : +(share * 100).toFixed(2);
  answer.say(
    `Difference: ${percent}% of the picture (${count(pixels, "pixel")}), red in the third image.`,
    sizes[0] !== sizes[1] && `The sizes differ: ${sizes.join(" and ")}.`,
  );
  await answer.page("local", local);
  await answer.page("staging", staging);
  answer.data.difference = { share, picture: await answer.show("difference.png", png) };
  const sides = [onlyIn(local, staging), onlyIn(staging, local)].map((own, at) => {
    const { text } = fitProblems(groupSimilar(own), TEXT_BYTES / 2);
    return `Only on ${ENVS[at]}: ${countByKind(own)}.${text && `\n${asData("page", text)}`}`;
  });
  const sections = [local, staging].map(({ url, problems }): [string, Problem[]] => [url, problems]);
  answer.say(...sides, local.problems.length + staging.problems.length > 0 && (await answer.file(sections)));
}
