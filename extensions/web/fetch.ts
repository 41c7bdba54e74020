// The fetch_url tool: a URL as message content, a page at a time.

import { STATUS_CODES } from "node:http";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { retryAfterMs } from "../../lib/base/http.ts";
import { lazy } from "../../lib/base/lazy.ts";
import { asData, duration, oneLine, stripControls } from "../../lib/base/text.ts";
import type { Parts } from "../../lib/domain/images/fit.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { permit } from "../../lib/work/gate/permit.ts";
import { type SecretGuard, secretGuard } from "../../lib/work/secrets/guard.ts";
import { refuseSecretIn } from "../../lib/work/secrets/outgoing.ts";
import { parseUrl } from "./address.ts";
import { decode, isMarkdown, kindOf, textOf } from "./content.ts";
import { type Download, download } from "./download.ts";
import { fetchEffects } from "./effects.ts";
import { OUTSIDE, pageNote } from "./prompt.ts";
import type { FetchRequest } from "./schema.ts";
import { stripTags } from "./strip-tags.ts";

const DEADLINE_MS = 30_000;
const PAGE_BYTES = 50_000;
const MAX_KEPT = 8;

/** The details of a result whose text is Markdown, so that the terminal draws it. */
export interface Converted {
  markdown: true;
}

interface Text {
  heading: string;
  bytes: Buffer;
  details?: Converted;
}

export async function fetchUrl(
  dock: Dock,
  ctx: ExtensionContext,
  { url: given, offset = 0 }: FetchRequest,
  cancel: AbortSignal = dock.closing,
): Promise<{ content: Parts; details: Converted | undefined }> {
  const guard = secretGuard(dock);
  refuseSecretIn(guard, "URL", given);
  const url = parseUrl(given);
  // Parsing removes line breaks, which could have stood inside a secret.
  refuseSecretIn(guard, "URL", url.href);
  url.hash = "";
  // Later pages come from the text that the first was cut from, so the offsets hold even if the site changes.
  const kept = dock.service("web.texts", () => new Map<string, Text>());
  const known = offset > 0 && kept.get(url.href);
  if (known) return { content: [{ type: "text", text: pageOf(known, offset) }], details: known.details };

  const deadline = AbortSignal.timeout(DEADLINE_MS);
  const budget = { signal: AbortSignal.any([cancel, dock.closing, deadline]), ends: Date.now() + DEADLINE_MS };
  // The call itself was approved, so a redirect asks nothing. Every block holds for it.
  const permitNext = ({ href }: URL): Promise<unknown> =>
    permit(dock, { tool: "fetch_url", input: { url: href }, effects: fetchEffects(href) }, { typed: true });
  const reply = await download(url, dock.settings.web.allowHosts, budget, permitNext).catch((error) => {
    if (!deadline.aborted) throw error;
    throw new Error(
      `${url.host} did not answer in full within ${duration(DEADLINE_MS)}. Try later, or another source.`,
      { cause: error },
    );
  });
  if (reply.status >= 300) throw failure(reply, guard);
  const source = oneLine(guard.maskKnown(reply.url.href), 500);
  const kind = kindOf(reply);
  if (kind === "image") {
    const { fitImage } = await lazy(() => import("../../lib/domain/images/fit.ts"));
    const image = await fitImage(dock, ctx, { bytes: reply.body, name: source, signal: cancel });
    return { content: [{ type: "text", text: source }, ...image], details: undefined };
  }
  const { text, note } = await textOf(dock, reply, kind, budget.signal).finally(() => cancel.throwIfAborted());
  const whole: Text = {
    details: (kind === "html" ? !note : isMarkdown(reply)) ? { markdown: true } : undefined,
    heading: [source, note, OUTSIDE].filter(Boolean).join("\n"),
    bytes: Buffer.from(guard.maskKnown(stripControls(text))),
  };
  kept.delete(url.href);
  if (whole.bytes.length > PAGE_BYTES) kept.set(url.href, whole);
  for (const oldest of [...kept.keys()].slice(0, -MAX_KEPT)) kept.delete(oldest);
  return { content: [{ type: "text", text: pageOf(whole, offset) }], details: whole.details };
}

function pageOf({ heading, bytes }: Text, offset: number): string {
  const size = bytes.length;
  if (offset >= size && offset > 0) throw new Error(`The text has only ${size} bytes. Give an offset below that.`);
  const characterAt = (at: number): number => (((bytes[at] ?? 0) & 0xc0) === 0x80 ? characterAt(at - 1) : at);
  const from = characterAt(offset);
  let to = Math.min(characterAt(from + PAGE_BYTES), size);
  const lineEnd = bytes.lastIndexOf("\n", to - 1) + 1;
  if (to < size && lineEnd > from + PAGE_BYTES * 0.8) to = lineEnd;
  const page = `${heading}\n${asData("web_page", bytes.toString("utf8", from, to))}`;
  return to - from < size ? `${page}\n${pageNote(from, to, size)}` : page;
}

function failure(reply: Download, { maskKnown }: SecretGuard): Error {
  const { status, url, headers } = reply;
  const wait = retryAfterMs(headers);
  let next = "Check the URL, or search for the page.";
  if (status === 401 || status === 403) next = "It needs a login or refuses programs. Try another source.";
  if (status === 429 || status >= 500) next = `Try again ${wait ? `in ${duration(wait)}` : "later"}.`;
  const said = /^text\/|json/i.test(headers.get("content-type") ?? "")
    ? oneLine(maskKnown(stripTags(decode(reply))), 300)
    : "";
  const line = `${oneLine(maskKnown(url.href), 500)} answered ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  return new Error(`${line}. ${next}${said && `\n${asData("web_page", said)}`}`);
}
