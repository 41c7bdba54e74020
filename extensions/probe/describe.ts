import { MASK } from "../../lib/base/secrets/found.ts";
import { listSome, messageOf, oneLine } from "../../lib/base/text.ts";
import { flowNames } from "../../lib/domain/flows.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { configStore, ENVS, environmentOf, type Login, type Project, passwordOf } from "./config.ts";
import { findBrowser } from "./find-browser.ts";
import { withoutUrlPasswords } from "./mask.ts";
import { baseOf } from "./target.ts";

/** The settings in force, for the model and the user. Only known keys are shown, since another may hold a secret. */
export async function describeConfig(dock: Dock, project: Project, cwd: string): Promise<string> {
  const lines = [
    `Project: ${project.folder}${project.entry ? "" : " (no entry yet; /probe makes one)"}`,
    `File: ${configStore().path}`,
    `Browser: ${await findBrowser(dock).catch(messageOf)} (closes after ${dock.settings.probe.idleMinutes} idle minutes)`,
  ];
  for (const env of ENVS) {
    const { url, route, login, ignoreHttpsErrors } = environmentOf(project, env);
    const base = await baseOf(project, env, cwd).catch(messageOf);
    const unset = env === "local" ? `the dev server (${base ?? "none is listening"})` : "not set";
    lines.push(`${env}: ${url?.trim() ? base : unset}`);
    if (env === "staging" && !base) continue;
    if (route) lines.push(`  default route: ${route}`);
    if (ignoreHttpsErrors) lines.push("  certificate errors are ignored");
    if (login) lines.push(...describeLogin(login));
  }
  const flows = flowNames(cwd).map((name) => oneLine(name, 64));
  if (flows.length > 0) lines.push(`Saved flows: ${listSome(flows, 100)}`);
  return secretGuard(dock).mask(withoutUrlPasswords(lines.join("\n")));
}

function describeLogin(login: Login): string[] {
  const { user, passwordEnv, userSelector, passwordSelector, submitSelector, route, origins = [] } = login;
  const password = `${passwordOf(login) ? MASK : "not set"}${passwordEnv ? ` (from $${passwordEnv})` : ""}`;
  return [
    `  login: ${user}, password ${password}`,
    `  form: ${userSelector} | ${passwordSelector} | ${submitSelector || "Enter"}`,
    ...(route ? [`  login page: ${route}`] : []),
    ...origins.map((origin) => `  the form may also be on ${origin}`),
  ];
}
