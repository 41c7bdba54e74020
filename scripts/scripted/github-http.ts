// What the stand-in GitHub's routes take and give.
import type { IncomingHttpHeaders } from "node:http";

export interface Request {
  method: string;
  url: URL;
  body: string;
  headers: IncomingHttpHeaders;
  authorized: boolean;
  at: number;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  /** Sent as JSON. */
  body?: unknown;
  chunks?: Iterable<string | Buffer>;
  /** `drop` closes the connection after whatever `chunks` holds; `silent` never answers. */
  end?: "drop" | "silent";
}

/** The pattern is tested on `METHOD /path`, without `/repos/o/r`. Its groups follow the request. */
export type Route = [RegExp, (request: Request, ...groups: string[]) => Reply | undefined];

export function refusal(status: number, message: string): Reply {
  return { status, body: { message } };
}

/** As on GitHub, the reason for a 422 is only in `errors`. */
export function invalid(error: object): Reply {
  return { status: 422, body: { message: "Validation Failed", errors: [{ resource: "PullRequest", ...error }] } };
}

export function paged({ url }: Request, items: unknown[], key?: string): Reply {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const number = Number(url.searchParams.get("page") ?? 1);
  const part = items.slice((number - 1) * size, number * size);
  const next = new URL(url);
  next.searchParams.set("page", `${number + 1}`);
  const headers = number * size < items.length ? { link: `<${next}>; rel="next"` } : undefined;
  return { headers, body: key ? { total_count: items.length, [key]: part } : part };
}
