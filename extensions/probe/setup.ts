// The guided entry. Nothing is written until the last question is answered.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../lib/session/dock.ts";
import { updateStore } from "../../lib/session/store.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { dialogUI } from "../../lib/ui/question.ts";
import { askSecret } from "../../lib/ui/secret-input.ts";
import { configStore, ENVS, type Entry, httpUrl, type Login, type Project, projectAt } from "./config.ts";
import { describeConfig } from "./describe.ts";
import { withoutUrlPasswords } from "./mask.ts";

const LOGINS = {
  keep: "Keep the stored login",
  none: "No form (none needed, or SSO with /probe login)",
  variable: "A form, with the password in an environment variable",
  stored: "A form, with the password stored in probe.json",
};
const FORM = { user: "input[type=email], input[name*=user i]", password: "input[type=password]" };
const CANCELLED = Symbol("cancelled");

function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw CANCELLED;
  return answer;
}

export async function setUp(dock: Dock, project: Project, ctx: ExtensionContext): Promise<string> {
  const entry = await queueDialog(dock, undefined, (_ui, signal) =>
    askForEntry(ctx, structuredClone(project.entry ?? {}), signal).catch((error) => {
      if (error !== CANCELLED) throw error;
    }),
  );
  if (!entry) return "Nothing was saved.";
  await updateStore(configStore(), ({ projects }) => Object.assign(projects, { [project.folder]: entry }));
  return `Saved.\n${await describeConfig(dock, await projectAt(ctx.cwd), ctx.cwd)}`;
}

async function askForEntry(ctx: ExtensionContext, entry: Entry, signal: AbortSignal): Promise<Entry> {
  /** `fault` says what is wrong with an answer, which is then asked for again. */
  async function ask(what: string, now?: string, unset = "", fault = (_: string): string => ""): Promise<string> {
    const hint = now ? `Enter keeps ${withoutUrlPasswords(now)}, - clears` : unset && `Enter for ${unset}`;
    for (let complaint = ""; ; ) {
      const typed = answered(await ctx.ui.input(`${complaint}${what}${hint && ` (${hint})`}`, "", { signal })).trim();
      const value = typed === "-" ? "" : typed || now || "";
      if (!fault(value)) return value;
      complaint = `${fault(value)} `;
    }
  }

  const badUrl = (url: string): string => (!url || httpUrl(url) ? "" : "It must start with http:// or https://.");
  for (const env of ENVS) {
    const [what, unset] = env === "local" ? ["Local URL", "the running dev server"] : ["Staging URL", "none"];
    const url = await ask(what, entry[env]?.url, unset, badUrl);
    if (url || entry[env]) entry[env] = { ...entry[env], url: url || undefined };
  }
  entry.route = (await ask("Default route", entry.route, "/")) || undefined;
  const old = entry.login;
  const choices = Object.values(LOGINS).slice(old ? 0 : 1);
  const kind = answered(
    await dialogUI(ctx.ui, ctx.mode === "tui").select("How does the app log in?", choices, { signal }),
  );
  if (kind === LOGINS.keep) return entry;
  if (kind === LOGINS.none) return { ...entry, login: undefined };
  const user = await ask("User name or email", old?.user, "", (it) => (it ? "" : "It is needed."));
  const secret: Pick<Login, "password" | "passwordEnv"> = { password: undefined, passwordEnv: undefined };
  if (kind === LOGINS.stored) {
    while (!secret.password) secret.password = answered(await askSecret(ctx, "Password", signal));
  } else {
    const badName = (name: string): string =>
      /^\$?[a-z_]\w*$/i.test(name) ? "" : "Give a name, such as APP_PASSWORD.";
    secret.passwordEnv = (await ask("Variable that holds the password", old?.passwordEnv, "", badName)).replace(
      "$",
      "",
    );
  }
  const login = {
    ...old,
    user,
    ...secret,
    userSelector: (await ask("Selector of the user field", old?.userSelector, FORM.user)) || FORM.user,
    passwordSelector:
      (await ask("Selector of the password field", old?.passwordSelector, FORM.password)) || FORM.password,
    submitSelector: (await ask("Selector of the button", old?.submitSelector, "the Enter key")) || undefined,
  };
  return { ...entry, login };
}
