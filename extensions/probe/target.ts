// From `route` and `env` to the address to load, and what may be used there.
import { unescape as percentDecoded } from "node:querystring";
import { oneLine } from "../../lib/base/text.ts";
import { runningServers } from "../../lib/domain/dev/servers.ts";
import { urlOf } from "../../lib/domain/dev/url.ts";
import { configStore, ENVS, type Env, type Environment, environmentOf, httpUrl, type Project } from "./config.ts";
import { NEXT } from "./prompt.ts";

export interface Target extends Pick<Environment, "login" | "ignoreHttpsErrors"> {
  url: URL;
  /** None for an address outside both environments. */
  env?: Env;
  base?: URL;
  /** For HTTP authentication. Left in `url`, they would make the page's own `fetch` calls fail. */
  credentials?: Credentials;
  project: Project;
  cwd: string;
}

interface Credentials {
  username: string;
  password: string;
  origin: string;
}

const FRONT_END = /web|front|client|ui|app|site/i;

/** Of several dev servers: one named like a front end, else the newest. */
export async function baseOf(project: Project, env: Env, cwd: string): Promise<URL | undefined> {
  const configured = environmentOf(project, env).url?.trim();
  if (configured) {
    const url = httpUrl(configured);
    if (url) return url;
    throw new Error(`The ${env} url in ${configStore().path} must start with http:// or https://. Run /probe setup.`);
  }
  if (env === "staging") return undefined;
  const servers = await runningServers(cwd);
  for (const server of servers.sort((a, b) => Number(FRONT_END.test(b.name)) - Number(FRONT_END.test(a.name)))) {
    const url = await urlOf(server);
    if (url) return new URL(url);
  }
  return undefined;
}

/** A path goes below the base's own, unless it spells that out. It can never name another host. */
export function urlUnderBase(base: URL, route: string): URL {
  if (!route) return base;
  const prefix = base.pathname.replace(/\/$/, "");
  const path = route.startsWith("/") ? route : `/${route}`;
  const whole = `${path.replace(/[?#].*/s, "")}/`.startsWith(`${prefix}/`) ? path : prefix + path;
  return new URL(base.origin + whole);
}

/** The address without a user and password, and those apart: its own, else its base's. */
function splitCredentials(url: URL, base = url): Pick<Target, "url" | "credentials"> {
  const { username, password, origin } = url.username ? url : base;
  return {
    url: Object.assign(new URL(url), { username: "", password: "" }),
    credentials: username
      ? { username: percentDecoded(username), password: percentDecoded(password), origin }
      : undefined,
  };
}

export async function targetOf(project: Project, cwd: string, given = "", env: Env = "local"): Promise<Target> {
  const route = given.trim() || environmentOf(project, env).route?.trim() || "";
  const at = (url: URL, name: Env, base: URL): Target => {
    const { login, ignoreHttpsErrors } = environmentOf(project, name);
    return { ...splitCredentials(url, base), env: name, base, login, ignoreHttpsErrors, project, cwd };
  };
  const full = httpUrl(route);
  if (full) {
    for (const name of new Set([env, ...ENVS])) {
      const base = await baseOf(project, name, cwd);
      if (base?.origin === full.origin) return at(full, name, base);
    }
    return { ...splitCredentials(full), project, cwd };
  }
  if (/^[a-z][\w+.-]*:|^[\d.]+:\d/i.test(route)) {
    throw new Error(`"${oneLine(route, 100)}" is no route. Give a path such as /cart, or a full http(s):// URL.`);
  }
  const base = await baseOf(project, env, cwd);
  if (base) return at(urlUnderBase(base, route), env, base);
  if (env === "staging") throw new Error(`This project has no staging URL. ${NEXT.noStaging}`);
  throw new Error(`This project has no local URL, and no dev server listens in this worktree. ${NEXT.noLocal}`);
}

/** The same page in both environments. */
export async function bothTargets(project: Project, cwd: string, route = ""): Promise<Target[]> {
  let path = route;
  if (httpUrl(route)) {
    const { url, base } = await targetOf(project, cwd, route);
    if (!base) throw new Error(`${url.origin} is neither local nor staging. For parity, give a path as \`route\`.`);
    const prefix = base.pathname.replace(/\/$/, "");
    const rest = `${url.pathname}/`.startsWith(`${prefix}/`) ? url.pathname.slice(prefix.length) : url.pathname;
    path = (rest || "/") + url.search + url.hash;
  }
  if (!environmentOf(project, "staging").url?.trim()) {
    throw new Error("This project has no staging URL to compare with. The user can add one with /probe setup.");
  }
  return Promise.all(ENVS.map((env) => targetOf(project, cwd, path, env)));
}
