// DATA/jira.json, which `/jira auth` writes and users also write by hand.
import { mkdir } from "node:fs/promises";
import { Type } from "typebox";
import { messageOf } from "../../lib/base/text.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import type { Need } from "../../lib/session/dock.ts";
import { readStoreSync, writePrivate } from "../../lib/session/store.ts";

export interface Login {
  /** The origin, and on Data Center its context path. No trailing slash. */
  site: string;
  /** Jira Cloud has one, Data Center none. */
  email?: string;
  token: string;
}

const text = Type.Optional(Type.Union([Type.String(), Type.Null()]));
const schema = Type.Object({ site: text, email: text, token: text });
/** Where Jira's own pages begin. What comes before is a context path. */
const PAGES = /\/(browse|secure|projects|issues|plugins|rest|servicedesk|login\.jsp)(\/.*)?$/i;

const path = (): string => dataPath("jira.json");

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** The value is never echoed: it may be a token, pasted one dialog early. */
export function parseSite(given: string, cloud: boolean): string {
  const typed = given.trim();
  const schemeless = !/^[a-z]+:\/\//i.test(typed);
  const url = URL.parse(schemeless ? `https://${typed}` : typed);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Error("The Jira site must be an address such as acme.atlassian.net, with no user name or password.");
  }
  if (url.protocol === "http:" && !isLoopback(url)) {
    throw new Error(`Plain http would expose the token. Use https://${url.host} as the Jira site.`);
  }
  const origin = schemeless && isLoopback(url) ? new URL(`http://${typed}`).origin : url.origin;
  return cloud ? origin : origin + url.pathname.replace(PAGES, "").replace(/\/+$/, "");
}

export function toLogin(given: ReturnType<typeof readLoginFile>): Login {
  const [email, token = ""] = [given.email?.trim() || undefined, given.token?.trim()];
  const site = parseSite(given.site ?? "", email !== undefined);
  // fetch would quote a header that it cannot send.
  if (!/^[!-~]+$/.test(token)) throw new Error("The token is empty, or has spaces or odd characters. Copy it again.");
  if (!email && site.endsWith(".atlassian.net")) throw new Error("Jira Cloud needs the email of the token's account.");
  return { site, email, token };
}

export function readLoginFile(): { site?: string | null; email?: string | null; token?: string | null } {
  return readStoreSync({ path: path(), version: 1, schema, empty: () => ({}), holdsLogins: true });
}

export function readLogin(): Login {
  const saved = readLoginFile();
  if (Object.keys(saved).length === 0) throw new Error("Jira is not set up. Type /jira auth in pi to set it up.");
  try {
    return toLogin(saved);
  } catch (error) {
    throw new Error(`${path()}: ${messageOf(error)} Mend the file, or run /jira auth.`, { cause: error });
  }
}

/** Keeps other keys. Not `updateStore`, because this file has no `version`. */
export async function saveLogin(login: Login): Promise<string> {
  await mkdir(dataPath(), { recursive: true, mode: 0o700 });
  await writePrivate(path(), `${JSON.stringify({ ...readLoginFile(), ...login }, null, 2)}\n`);
  return path();
}

export function needs(): Need[] {
  try {
    if (Object.keys(readLoginFile()).length === 0)
      return [{ what: "a Jira login", fix: "Type /jira auth to sign in.", optional: true }];
    readLogin();
    return [];
  } catch (error) {
    return [{ what: "a Jira login", fix: messageOf(error) }];
  }
}
