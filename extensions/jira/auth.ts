// `/jira auth`: ask, check with the server, and only then save.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { shortPath } from "../../lib/base/paths.ts";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { askSecret } from "../../lib/ui/secret-input.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { nameOf } from "./card.ts";
import { Jira } from "./client.ts";
import { parseSite, readLoginFile, saveLogin, toLogin } from "./login.ts";
import type { Person } from "./types.ts";

export async function authenticate(dock: Dock, ctx: ExtensionContext): Promise<string> {
  if (!ctx.hasUI) {
    const shape = '{ "site": …, "email": …, "token": … }';
    throw new Error(`/jira auth needs pi's screen. Run it there, or write ${shape} to ${dataPath("jira.json")}.`);
  }
  // A file that cannot be read is never overwritten, which is better known before a token is typed.
  readLoginFile();
  const login = await queueDialog(dock, undefined, async (ui, signal) => {
    const site = await ui.input("Jira site, or any card's URL", "acme.atlassian.net", { signal });
    if (site === undefined) return undefined;
    parseSite(site, false);
    const email = await ui.input("Atlassian email (empty for Data Center)", "", { signal });
    if (email === undefined) return undefined;
    const kind = email.trim() ? "API token, from id.atlassian.com" : "Personal access token, from your Jira profile";
    const token = await askSecret(ctx, kind, signal);
    return token === undefined ? undefined : toLogin({ site, email, token });
  });
  if (!login) return "Cancelled. Nothing was saved.";
  const me = await new Jira(dock, login).read<Person>("/myself", ["accountId", "name"]).catch((error) => {
    throw new Error(`Nothing was saved. ${messageOf(error)}`, { cause: error });
  });
  const path = await saveLogin(login);
  if (toolsOf(dock).own("jira")) toolsOf(dock).declare("jira");
  return `Signed in to ${login.site} as ${oneLine(nameOf(me, "you"))}. Saved in ${shortPath(path)}.`;
}
