// What a reply holds, and its text.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import type { HttpReply } from "../../lib/base/http.ts";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { textOnly } from "./prompt.ts";
import { stripTags } from "./strip-tags.ts";

const MAX_WORKERS = 2;
const WORKER_HEAP_MB = 512;
const IMAGE = /^(\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP)/s;
const BOM = /^(?:(\xef\xbb\xbf)|(\xff\xfe)|\xfe\xff)/;

export type Kind = "html" | "pdf" | "image" | "text";
export type Job = { html: string; url: string } | { pdf: Uint8Array };

const typeOf = ({ headers }: HttpReply): string => headers.get("content-type")?.toLowerCase() ?? "";
const headOf = ({ body }: HttpReply): string => body.toString("latin1", 0, 4096);

/** The bytes count for more than the declared type, which is often wrong or missing. */
export function kindOf(reply: HttpReply): Kind {
  const [type, head] = [typeOf(reply), headOf(reply)];
  if (/^\s*%PDF-/.test(head)) return "pdf";
  if (IMAGE.test(head) || /^image\/(?!svg)/.test(type)) return "image";
  if (head.includes("\0") && !BOM.test(head) && !type.includes("utf-16")) {
    const what = `${oneLine(type, 80) || "no type"}, ${reply.body.length} bytes`;
    throw new Error(`That is a binary file (${what}). fetch_url reads web pages, text, JSON, PDF and images.`);
  }
  return isHtml(reply) ? "html" : "text";
}

export function isHtml(reply: HttpReply): boolean {
  const type = typeOf(reply);
  const untyped = !type || type.includes("octet-stream");
  return type.includes("html") || (untyped && /^[^<]{0,20}<(!doctype html|html)/i.test(headOf(reply)));
}

export function isMarkdown(reply: HttpReply & { url: URL }): boolean {
  return typeOf(reply).includes("markdown") || /\.(md|markdown)$/i.test(reply.url.pathname);
}

export function decode(reply: HttpReply): string {
  const [type, head] = [typeOf(reply), headOf(reply)];
  const mark = BOM.exec(head);
  const inPage =
    /html|xml/.test(type) && /<(?:meta|\?xml)[^<>]*(?:charset|encoding)\s*=\s*["']?(?!utf-16)([\w-]+)/i.exec(head);
  const declared = (/charset\s*=\s*["']?([\w-]+)/.exec(type) ?? (inPage || []))[1];
  try {
    return new TextDecoder(mark ? (mark[1] ? "utf-8" : mark[2] ? "utf-16le" : "utf-16be") : declared).decode(
      reply.body,
    );
  } catch {
    // A label that no browser knows either.
    return reply.body.toString();
  }
}

export async function textOf(
  dock: Dock,
  reply: HttpReply & { url: URL },
  kind: Exclude<Kind, "image">,
  signal: AbortSignal,
): Promise<{ text: string; note?: string }> {
  if (kind === "pdf") {
    const text = await convert(dock, { pdf: reply.body }, signal).catch((error) => {
      const why = signal.aborted ? "it took too long" : oneLine(messageOf(error));
      throw new Error(`The PDF could not be read (${why}). Look for another copy or an HTML version.`, {
        cause: error,
      });
    });
    if (!text) throw new Error("The PDF holds no text; it may be a scan. Look for another version.");
    return { text };
  }
  const source = decode(reply);
  if (!source.trim()) throw new Error(`The server answered ${reply.status} with an empty body. Try another source.`);
  // JSON stays as it was sent: parsing it would round long numbers.
  if (kind === "text") return { text: source };
  const result = await convert(dock, { html: source, url: reply.url.href }, signal).then(
    (text) => ({ text }),
    (error) => ({
      text: stripTags(source),
      note: textOnly(signal.aborted ? "it took too long" : oneLine(messageOf(error))),
    }),
  );
  if (!result.text) throw new Error("The page has no text; it probably needs JavaScript. Try another source.");
  return result;
}

/** Parsers can take minutes and gigabytes on an odd file, so they get a thread that can be ended. */
function convert(dock: Dock, job: Job, signal: AbortSignal): Promise<string> {
  return dock.service("web.workers", () => pLimit(MAX_WORKERS))(async () => {
    signal.throwIfAborted();
    const worker = new Worker(new URL("./convert/worker.mjs", import.meta.url), {
      workerData: job,
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: WORKER_HEAP_MB },
      // A library's warnings would land in pi's screen.
      stdout: true,
      stderr: true,
    });
    worker.on("error", () => {});
    try {
      const [answer] = await once(worker, "message", { signal });
      if (typeof answer !== "string") throw new Error(answer.refusal);
      return answer;
    } finally {
      // A thread inside a native call ends only after it, and Esc does not wait for that.
      void worker.terminate();
    }
  });
}
