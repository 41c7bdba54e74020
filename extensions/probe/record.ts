// Collecting what goes wrong in a page.

import type { ConsoleMessage, Page, Request, Response } from "playwright-core";
import { cutBetweenWords } from "../../lib/base/secrets/found.ts";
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
const MAX_CHARS = 64_000;
const MAX_TOTAL_CHARS = 10_000_000;
const BODY = { most: 50, bytes: 5_000_000, ms: 500 };
const NO_BODY = "[the browser kept no body]";
const TEXTUAL = /^$|^text\/|json|xml|javascript|urlencoded/;

const THROWN = "drydock.thrown ";

/** Playwright reports a thrown plain object as just "Object", so the page itself says what was in it. */
export const REPORT_THROWN_OBJECTS = `(() => {
  const debug = console.debug;
  const tell = (thrown) => {
    if (thrown?.constructor !== Object) return;
    let text = "Object";
    try { text = JSON.stringify(thrown); } catch {}
    debug("${THROWN}" + text);
  };
  addEventListener("error", (event) => tell(event.error));
  addEventListener("unhandledrejection", (event) => tell(event.reason));
})()`;

export class Recorder {
  /** The scripts that were loaded, for their source maps. */
  readonly scripts = new Map<string, Response>();
  /** The status of the document that is shown. */
  status: number | undefined;
  /** The first few alerts and questions, which no picture shows. */
  readonly dialogs = new Set<string>();
  #kept = { problems: new Map<string, Problem>(), bodies: [] as Promise<void>[], chars: 0, dropped: 0 };

  constructor(page: Page) {
    page.on("pageerror", ({ name, message, stack }) => {
      if (message === "Object" && !stack) return;
      const heading = name ? `${name}: ${message}` : message;
      this.add("exception", stack?.includes(message) ? stack : `${heading}\n${stack ?? ""}`.trimEnd());
    });
    page.on("console", (message) => {
      const text = formatted(message);
      if (text.startsWith(THROWN)) this.add("exception", text.slice(THROWN.length));
      // The request itself is reported, with its body.
      if (!["error", "assert"].includes(message.type()) || text.startsWith("Failed to load resource:")) return;
      const { url, lineNumber, columnNumber } = message.location();
      const placed = !url || /\n\s+at /.test(text) || lineNumber + columnNumber === 0;
      this.add("console", placed ? text : `${text}\n    at ${url}:${lineNumber + 1}:${columnNumber + 1}`);
    });
    page.on("response", (response) => {
      const request = response.request();
      if (request.isNavigationRequest() && request.frame() === page.mainFrame()) this.status = response.status();
      if (response.status() >= 400) this.#failed(response);
      else if (["script", "document"].includes(request.resourceType())) this.scripts.set(response.url(), response);
    });
    page.on("dialog", (dialog) => {
      const isLeaving = dialog.type() === "beforeunload";
      if (!isLeaving && this.dialogs.size < MAX_DIALOGS) this.dialogs.add(`${dialog.type()}: ${dialog.message()}`);
      // The page may have closed meanwhile.
      (isLeaving ? dialog.accept() : dialog.dismiss()).catch(() => {});
    });
    page.on("requestfailed", (request) => {
      const cause = request.failure()?.errorText;
      // The page cancelled it, or it had an error status.
      if (cause !== "net::ERR_ABORTED" && cause !== EMPTY_ERROR)
        this.add("request", `${nameOf(request)} failed: ${cause}`);
    });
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
    const { problems, bodies, dropped } = this.#kept;
    this.#kept = { problems: new Map(), bodies: [], chars: 0, dropped: 0 };
    await valueWithin(BODY.ms, Promise.all(bodies));
    return { problems: [...problems.values()].map((it) => ({ ...it })), dropped };
  }

  #failed(response: Response): void {
    const problem = this.add("request", `${nameOf(response.request())} answered ${response.status()}`);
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

/** As the console shows it. React writes all its warnings with placeholders. */
function formatted(message: ConsoleMessage): string {
  const [format = "", ...values] = message.args().map(String);
  if (values.length === 0 || !format.includes("%")) return message.text();
  const filled = format.replace(/%[sdifoOc]/g, (mark) => {
    const value = values.shift() ?? mark;
    return mark === "%c" ? "" : value;
  });
  return [filled, ...values].join(" ").trimEnd();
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
