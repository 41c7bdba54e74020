// Finding the login form, and filling it.

import type { ElementHandle, Locator, Page } from "playwright-core";
import { messageOf } from "../../lib/base/text.ts";
import { httpUrl, type Login, passwordOf } from "./config.ts";
import { type FormFacts, isLoginForm } from "./login-page.ts";
import { NEXT } from "./prompt.ts";
import { type Target, urlUnderBase } from "./target.ts";

/** A handle belongs to one document, so a redirect after the judgment cannot carry the typing elsewhere. */
export interface Form extends FormFacts {
  isLogin: boolean;
  userField: ElementHandle;
  passwordField: ElementHandle;
}

export function firstVisible(page: Page, selector: string): Locator {
  return page.locator(selector).filter({ visible: true }).first();
}

/** The form that has both fields of `login`, whatever it is for. */
export async function findForm(page: Page, { url, base = url }: Target, login: Login): Promise<Form | undefined> {
  const [userField, passwordField, submit] = await Promise.all(
    [login.userSelector, login.passwordSelector, login.submitSelector].map(async (selector) =>
      selector ? (await firstVisible(page, selector).elementHandles())[0] : undefined,
    ),
  );
  if (!userField || !passwordField) return undefined;
  const facts = await passwordField
    .evaluate(readFacts, { user: userField, submit, name: login.user })
    .catch((error) => {
      // The page has gone on to another.
      if (!/context|detached|disposed/i.test(messageOf(error))) throw error;
    });
  if (!facts) return undefined;
  const route = login.route?.trim();
  const named = route ? (httpUrl(route) ?? urlUnderBase(base, route)) : undefined;
  return { ...facts, userField, passwordField, isLogin: isLoginForm(facts, url, login, named) };
}

/** The part of an element that is read. The browser's own types are not in this project. */
interface Field {
  form?: Field | null;
  type: string;
  name: string;
  value: string;
  textContent: string;
  baseURI: string;
  ownerDocument: Field & { URL: string };
  checkVisibility(): boolean;
  getAttribute(name: string): string | null;
  querySelectorAll(selector: string): Iterable<Field>;
}

/** Runs in the page. */
function readFacts(given: unknown, others: { user: unknown; submit: unknown; name: string }): FormFacts {
  const [password, user] = [given, others.user] as [Field, Field];
  const { form = null, ownerDocument: page } = password;
  const own = [...page.querySelectorAll("input, select, textarea, button")].filter((it) => it.form === form);
  const shown = own.filter((it) => it.checkVisibility());
  // Where there is no form element, the buttons before the fields belong to the page's menu.
  const near = form ? shown : shown.slice(shown.indexOf(password));
  const button = (others.submit as Field | undefined) ?? near.find(({ type }) => type === "submit");
  const action = button?.getAttribute("formaction") ?? form?.getAttribute("action");
  const typed = shown.filter(({ type }) => !/^(submit|button|reset|image|checkbox|hidden)$/.test(type));
  const overridesMethod = own.some(({ name, value }) => name === "_method" && !/^post$/i.test(value));
  return {
    url: page.URL,
    action: action ? new URL(action, password.baseURI).href : page.URL,
    button: (button?.textContent || button?.value || button?.getAttribute("aria-label") || "")
      .replace(/\s+/g, " ")
      .trim(),
    heading: [...page.querySelectorAll("h1")][0]?.textContent.trim() ?? "",
    isOtherKind:
      (user.form ?? null) !== form || overridesMethod || typed.filter(({ type }) => type === "password").length > 1,
    wantsNewPassword: password.getAttribute("autocomplete") === "new-password",
    isBare: typed.length <= 2 && ["", others.name].includes(user.value),
  };
}

export async function submitForm(page: Page, { url }: Target, login: Login, form: Form): Promise<void> {
  const password = passwordOf(login);
  if (!password) {
    const cause = login.passwordEnv ? `$${login.passwordEnv} is not set in pi's environment` : "no password is stored";
    throw new Error(`The login failed: ${cause}. ${NEXT.login}`);
  }
  const allowed = [url.origin, ...(login.origins ?? []).map((origin) => httpUrl(origin)?.origin)];
  const unknownOrigin = [form.url, form.action]
    .map((address) => httpUrl(address)?.origin)
    .find((origin) => origin && !allowed.includes(origin));
  if (unknownOrigin) {
    throw new Error(
      `The login form belongs to ${unknownOrigin}, which is not configured, so nothing was typed. The user can add it to \`login.origins\` in probe.json, or use /probe login.`,
    );
  }
  // `fill` inserts text as the keyboard does, which a controlled input notices. Setting `value` would not do.
  await form.userField.fill(login.user);
  await form.passwordField.fill(password);
  if (login.submitSelector) await firstVisible(page, login.submitSelector).click();
  else await form.passwordField.press("Enter");
}
