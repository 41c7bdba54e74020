// A GET with `curl` to a port of this machine.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { isInside } from "../../../../lib/base/paths.ts";
import type { Listener } from "../../../../lib/domain/ports/listener.ts";
import { listeners } from "../../../../lib/domain/ports/listeners.ts";
import type { Use, Where } from "../types.ts";
import { knownOptions, valuesOf } from "./words.ts";

const FLAGS = `-s -S -f -i -I -v -k -q -g -N -4 -6 --silent --show-error --fail --fail-with-body --include --head --verbose
  --insecure --compressed --no-progress-meter --retry-connrefused --retry-all-errors --globoff`;
const VALUED = `-o --output -D --dump-header -w --write-out -m --max-time --connect-timeout --retry --retry-delay -X --request
  -H --header --noproxy`;
const LOOPBACK = /^(?:(https?):\/\/)?(localhost|127\.0\.0\.1|\[::1\])(?::(\d{1,5}))?(?:[/?#][^\s`]*)?$/;
const PLAIN_HEADER = /^(accept(-\w+)?|content-type|origin|cache-control|user-agent|range|if-[\w-]+):[^\n]*$/i;
/** These hold a port for a service elsewhere, in whatever folder they were started. */
const FORWARDER =
  /^(ssh|autossh|kubectl|oc|socat|ncat|nc|ngrok|cloudflared|gcloud|aws|fly(ctl)?|docker|podman|session-manager-plugin|.*proxy)$/;

function isProjects({ cwd, command = "" }: Listener, project: string): boolean {
  return cwd !== undefined && isInside(project, cwd) && !FORWARDER.test(basename(command.split(" ")[0] ?? ""));
}

function goesByProxy(host: string): boolean {
  const { http_proxy, https_proxy, HTTPS_PROXY, all_proxy, ALL_PROXY, no_proxy, NO_PROXY } = process.env;
  const direct = (no_proxy ?? NO_PROXY ?? "").split(/[\s,]+/);
  return (
    Boolean(http_proxy || https_proxy || HTTPS_PROXY || all_proxy || ALL_PROXY) &&
    !direct.includes("*") &&
    !direct.includes(host.replace(/[[\]]/g, ""))
  );
}

export async function curlUse([, ...words]: string[], { context }: Where): Promise<Use | undefined> {
  const parsed = knownOptions(words, FLAGS, VALUED);
  const urls = parsed?.operands.map((url) => LOOPBACK.exec(url)) ?? [];
  if (
    !parsed ||
    urls.length === 0 ||
    !urls.every((url) => url && (valuesOf(parsed, "--noproxy").at(-1) === "*" || !goesByProxy(url[2] ?? ""))) ||
    !valuesOf(parsed, "-X --request").every((method) => /^(GET|HEAD)$/.test(method)) ||
    !valuesOf(parsed, "-H --header").every((header) => PLAIN_HEADER.test(header)) ||
    !valuesOf(parsed, "-o --output -D --dump-header").every((file) => /^(-|\/dev\/null)$/.test(file)) ||
    valuesOf(parsed, "-w --write-out").some((format) => /^@|%output/.test(format))
  )
    return undefined;
  const { CURL_HOME = homedir(), XDG_CONFIG_HOME = join(homedir(), ".config") } = process.env;
  const configs = [join(CURL_HOME, ".curlrc"), join(homedir(), ".curlrc"), join(XDG_CONFIG_HOME, "curlrc")];
  if (words[0] !== "-q" && configs.some((path) => existsSync(path))) return undefined;
  // Where ports cannot be listed, none is known to be the project's.
  const all = await listeners().catch((): Listener[] => []);
  const own = urls.every((url) => {
    const holders = all.filter(({ port }) => port === Number(url?.[3] ?? (url?.[1] === "https" ? 443 : 80)));
    return holders.length > 0 && holders.every((holder) => isProjects(holder, context.project));
  });
  return own ? { kind: "proven", rule: "own-server" } : { kind: "model", rule: "loopback-get" };
}
