// What the guard for secrets must know beyond its own values: the probe's passwords, however short or plain.

import { unescape as percentDecoded } from "node:querystring";
import { MASK } from "../../lib/base/secrets/found.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { type SecretGuard, secretGuard } from "../../lib/work/secrets/guard.ts";
import { ENVS, environmentOf, httpUrl, type Project, passwordOf } from "./config.ts";

/** `route` is an address that may have a login of its own. */
export function probeGuard(dock: Dock, project: Project, route = ""): SecretGuard {
  const environments = ENVS.map((env) => environmentOf(project, env));
  const inForms = environments.flatMap(({ login }) => (login ? [login.password, passwordOf(login)] : []));
  const inUrls = [route, ...environments.map(({ url = "" }) => url)].flatMap((address) => {
    const { username, password = "" } = httpUrl(address) ?? {};
    const header = username && Buffer.from(percentDecoded(`${username}:${password}`)).toString("base64");
    return [password, percentDecoded(password), header];
  });
  return secretGuard(dock).with([...inForms, ...inUrls]);
}

/** For a setting that is shown. Its password is masked by its place, so that a word like it elsewhere stays. */
export function withoutUrlPasswords(text: string): string {
  return text.replace(/(https?:\/\/[^\s/:@]*:)[^\s/@]+@/gi, `$1${MASK}@`);
}
