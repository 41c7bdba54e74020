// Filling a login form.
import type { Locator, Page } from "playwright-core";
import { httpUrl, type Login, passwordOf } from "./config.ts";
import { NEXT } from "./prompt.ts";
import type { Target } from "./target.ts";

export function firstVisible(page: Page, selector: string): Locator {
  return page.locator(selector).filter({ visible: true }).first();
}

export async function showsForm(page: Page, { userSelector, passwordSelector }: Login): Promise<boolean> {
  const counts = await Promise.all([userSelector, passwordSelector].map((it) => firstVisible(page, it).count()));
  return !counts.includes(0);
}

export async function submitForm(page: Page, { url }: Target, login: Login): Promise<void> {
  const password = passwordOf(login);
  if (!password) {
    const cause = login.passwordEnv ? `$${login.passwordEnv} is not set in pi's environment` : "no password is stored";
    throw new Error(`The login failed: ${cause}. ${NEXT.login}`);
  }
  const allowed = [url.origin, ...(login.origins ?? []).map((origin) => httpUrl(origin)?.origin)];
  // A handle belongs to one document, so a redirect after the check cannot carry the typing elsewhere.
  const userField = await firstVisible(page, login.userSelector).elementHandle();
  const passwordField = await firstVisible(page, login.passwordSelector).elementHandle();
  const action = await passwordField.evaluate((input) => input.form?.getAttribute("action") ?? "");
  const unknownOrigin = [page.url(), URL.parse(action, page.url())?.href ?? ""]
    .map((address) => httpUrl(address)?.origin)
    .find((origin) => origin && !allowed.includes(origin));
  if (unknownOrigin) {
    throw new Error(
      `The login form belongs to ${unknownOrigin}, which is not configured, so nothing was typed. The user can add it to \`login.origins\` in probe.json, or use /probe login.`,
    );
  }
  // `fill` inserts text as the keyboard does, which a controlled input notices. Setting `value` would not do.
  await userField.fill(login.user);
  await passwordField.fill(password);
  if (login.submitSelector) await firstVisible(page, login.submitSelector).click();
  else await passwordField.press("Enter");
}
