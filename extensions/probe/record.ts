// Collecting what goes wrong in a page.

import type { ConsoleMessage, Frame, Page, Request, Response } from "playwright-core";
import { cutBetweenWords } from "../../lib/base/secrets/found.ts";
import { describeValues, hasObjects, inDepth, previewOf } from "./console-values.ts";
import { valueWithin } from "./value-within.ts";

export type Kind = "exception" | "request" | "server" | "console";

export interface Problem {
  kind: Kind;
  /** The first line says what it is. A stack or a body follows. */
  text: string;
  count: number;
}

/** An error status with no body. It is an answer, though Chromium shows a page of its own for it. */
export const EMPTY_ERROR = "net::ERR_HTTP_RESPONSE_CODE_FAILURE";

const MAX_DISTINCT = 5000;
const MAX_DIALOGS = 3;
const MAX_NEW_TABS = 10;
/** Each costs a question to the page. Later messages have the browser's preview. */
const MAX_IN_DEPTH = 200;
const MAX_CHARS = 64_000;
const MAX_TOTAL_CHARS = 10_000_000;
const BODY = { most: 50, bytes: 5_000_000, ms: 500 };
const IN_DEPTH_MS = 3000;
const NO_BODY = "[the browser kept no body]";
const TEXTUAL = /^$|^text\/|json|xml|javascript|urlencoded/;

const THROWN = "drydock.thrown ";

/**
 * Playwright gives a thrown object as its class's name, and an error without its cause and fields. So the page itself says
 * what was in it, just before the browser reports it.
 */
export const REPORT_THROWN_OBJECTS = `(() => {
  const debug = console.debug;
  const tell = (thrown) => {
    const isPlainError = thrown instanceof Error && !thrown.cause && !thrown.errors && !Object.keys(thrown).length;
    debug("${THROWN}" + (Object(thrown) === thrown && !isPlainError ? (${describeValues})(null, [thrown])[0] : ""));
  };
  addEventListener("error", (event) => tell(event.error));
  addEventListener("unhandledrejection", (event) => tell(event.reason));
})()`;

interface Kept {
  problems: Map<string, Problem>;
  bodies: Promise<void>[];
  logged: Promise<void>[];
  chars: number;
  dropped: number;
}

function nothingKept(): Kept {
  return { problems: new Map(), bodies: [], logged: [], chars: 0, dropped: 0 };
}

export class Recorder {
  /** The scripts that were loaded, for their source maps. */
  readonly scripts = new Map<string, Response>();
  /** The status of the document that is shown. */
  status: number | undefined;
  /** The first few alerts and questions, which no picture shows. */
  readonly dialogs = new Set<string>();
  acceptsDialogs = false;
  /** The tabs that the page has opened. */
  readonly newTabs: Page[] = [];
  #kept = nothingKept();
  /** What the page said of the value that it threw last. */
  #thrown = "";

  /** It listens to the page's context, which hears a new tab from its first request on. */
  constructor(page: Page) {
    const context = page.context();
    const where = (tab?: Page | null): string =>
      !tab || tab === page ? "" : `In the new tab ${tab.url().replace(/[?#].*/s, "")}: `;
    const whereFrom = (request: Request): string => {
      const frame = frameOf(request);
      return frame && !(request.isNavigationRequest() && !frame.parentFrame() && frame.page() !== page)
        ? where(frame.page())
        : "In a new tab: ";
    };
    context.on("page", (tab) => {
      if (this.newTabs.length < MAX_NEW_TABS) this.newTabs.push(tab);
      else tab.close().catch(() => {});
    });
    context.on("weberror", (thrown) => {
      const { name, message, stack } = thrown.error();
      const told = !stack || this.#thrown.includes(message) ? this.#thrown : "";
      this.#thrown = "";
      const heading = name ? `${name}: ${message}` : message;
      const text = stack?.includes(message) ? stack : `${heading}\n${stack ?? ""}`.trimEnd();
      this.add("exception", where(thrown.page()) + (told || text));
    });
    context.on("console", (message) => this.#logged(message, where(message.page())));
    context.on("response", (response) => {
      const request = response.request();
      if (request.serviceWorker()) return;
      if (request.isNavigationRequest() && frameOf(request) === page.mainFrame()) this.status = response.status();
      if (response.status() >= 400) this.#failed(response, whereFrom(request));
      else if (isFallbackPage(response, page))
        this.add("request", `${whereFrom(request)}${nameOf(request)} got a web page, so the file is probably missing`);
      else if (["script", "document"].includes(request.resourceType())) this.scripts.set(response.url(), response);
    });
    context.on("dialog", (dialog) => {
      const isLeaving = dialog.type() === "beforeunload";
      if (!isLeaving && this.dialogs.size < MAX_DIALOGS) this.dialogs.add(`${dialog.type()}: ${dialog.message()}`);
      // The page may have closed meanwhile.
      (isLeaving || this.acceptsDialogs ? dialog.accept(dialog.defaultValue()) : dialog.dismiss()).catch(() => {});
    });
    context.on("requestfailed", (request) => {
      const cause = request.failure()?.errorText;
      // The page cancelled it, or it had an error status.
      if (cause !== "net::ERR_ABORTED" && cause !== EMPTY_ERROR && !request.serviceWorker())
        this.add("request", `${whereFrom(request)}${nameOf(request)} failed: ${cause}`);
    });
  }

  #logged(message: ConsoleMessage, where: string): void {
    const preview = previewOf(message);
    if (preview.startsWith(THROWN)) this.#thrown = preview.slice(THROWN.length);
    // The request itself is reported, with its body.
    if (!["error", "assert"].includes(message.type()) || preview.startsWith("Failed to load resource:")) return;
    const { url, lineNumber, columnNumber } = message.location();
    const add = (text = preview): void => {
      const placed = !url || /\n\s+at /.test(text) || lineNumber + columnNumber === 0;
      this.add("console", where + (placed ? text : `${text}\n    at ${url}:${lineNumber + 1}:${columnNumber + 1}`));
    };
    const { logged } = this.#kept;
    if (logged.length >= MAX_IN_DEPTH || !hasObjects(message)) add();
    else logged.push(valueWithin(IN_DEPTH_MS, inDepth(message)).then(add, () => add()));
  }

  /** Gives the problem if it is a new one. */
  add(kind: Kind, whole: string, times = 1): Problem | undefined {
    const kept = this.#kept;
    const text = whole.length > MAX_CHARS ? `${cutBetweenWords(whole, MAX_CHARS)}… [cut]` : whole;
    const known = kept.problems.get(kind + text);
    // A flood on the console must leave room for the exception that explains it.
    const room = kind === "console" ? 1 : 2;
    if (known) known.count += times;
    else if (kept.problems.size >= MAX_DISTINCT * room || kept.chars > MAX_TOTAL_CHARS * room) kept.dropped += times;
    else {
      const problem = { kind, text, count: times };
      kept.problems.set(kind + text, problem);
      kept.chars += text.length;
      return problem;
    }
    return undefined;
  }

  /** What was recorded since the last time, and how many problems there was no room for. */
  async take(): Promise<{ problems: Problem[]; dropped: number }> {
    await Promise.all(this.#kept.logged);
    const { problems, bodies, dropped } = this.#kept;
    this.#kept = nothingKept();
    await valueWithin(BODY.ms, Promise.all(bodies));
    return { problems: [...problems.values()].map((it) => ({ ...it })), dropped };
  }

  #failed(response: Response, where: string): void {
    const problem = this.add("request", `${where}${nameOf(response.request())} answered ${response.status()}`);
    const { bodies } = this.#kept;
    if (!problem || bodies.length >= BODY.most) return;
    const heading = problem.text;
    problem.text = `${heading}\n[its body had not arrived]`;
    const attach = (body: string): void => {
      problem.text = `${heading}\n${body}`.trimEnd();
    };
    bodies.push(bodyOf(response).then(attach, () => attach(NO_BODY)));
  }
}

/** The first request of a new tab has no frame yet. */
export function frameOf(request: Request): Frame | undefined {
  try {
    return request.frame();
  } catch {
    return undefined;
  }
}

/** The server of a single-page app answers any unknown path with the app, and the browser says nothing of that. */
function isFallbackPage(response: Response, page: Page): boolean {
  return (
    response.status() === 200 &&
    ["image", "font", "media"].includes(response.request().resourceType()) &&
    Boolean(response.headers()["content-type"]?.startsWith("text/html")) &&
    URL.parse(response.url())?.origin === URL.parse(page.url())?.origin
  );
}

function nameOf(request: Request): string {
  return `${request.method()} ${request.url()}`;
}

async function bodyOf(response: Response): Promise<string> {
  const { "content-type": type = "", "content-length": length } = response.headers();
  if (length === "0") return "";
  if (!TEXTUAL.test(type) || Number(length) > BODY.bytes) return `[${type}, ${length ?? "unknown"} bytes]`;
  const body = await response.text();
  if (response.request().failure()?.errorText === EMPTY_ERROR) return "";
  // The browser discards the body of a failed script or style sheet.
  if (!body && !["fetch", "xhr"].includes(response.request().resourceType())) return NO_BODY;
  return body.length > MAX_CHARS
    ? `${cutBetweenWords(body, MAX_CHARS)}… [cut: it has ${body.length} characters]`
    : body;
}
