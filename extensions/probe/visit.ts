// One load of one page, from a new tab to the picture.

import { reachOf } from "../../lib/base/address.ts";
import { asData, count, listSome, messageOf, oneLine, stripControls } from "../../lib/base/text.ts";
import { errorsSince, positionAfterErrors } from "../../lib/domain/dev/errors.ts";
import { logPosition } from "../../lib/domain/dev/log.ts";
import { runningServers } from "../../lib/domain/dev/servers.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { statusOf } from "../../lib/work/process/detached.ts";
import { type SecretGuard, secretGuard } from "../../lib/work/secrets/guard.ts";
import { refuseSecretIn } from "../../lib/work/secrets/outgoing.ts";
import { withBrowser } from "./browser.ts";
import type { Login } from "./config.ts";
import { isTimeout, maskedError, playwrightMessage, whyNotLoaded } from "./failures.ts";
import { loadLazyContent } from "./lazy-content.ts";
import { type Form, findForm, firstVisible, submitForm } from "./login.ts";
import { probeGuard } from "./mask.ts";
import { describeOutline, readOutline } from "./outline.ts";
import { type Size, takeScreenshot, viewportOf } from "./picture.ts";
import { FENCED_OFF, NEXT, NOT_THE_LOGIN, SIGN_IN } from "./prompt.ts";
import { EMPTY_ERROR, type Problem, type Recorder } from "./record.ts";
import { fitProblems, groupSimilar } from "./report.ts";
import type { Request } from "./schema.ts";
import { mapStacks } from "./stacks.ts";
import { describeFailure, describePartial, performSteps } from "./steps.ts";
import { type BlankTab, tabsOf } from "./tabs.ts";
import type { Target } from "./target.ts";
import { valueWithin } from "./value-within.ts";

export interface Visit {
  url: string;
  status?: number;
  problems: Problem[];
  notes: string[];
  /** What the call asked for and did not get. */
  failures: string[];
  png?: Buffer;
  outline?: string;
  typedPassword: boolean;
  /** The guard that also knows the tokens of the page's login. */
  guard: SecretGuard;
}

export interface VisitOptions {
  signal: AbortSignal;
  /** A tab that has its page already. */
  open?: BlankTab;
  /** Is given the tab after the visit, which then stays open. */
  keep?(tab: BlankTab): void;
}

const ANSWER_MS = 45_000;
const LOAD_MS = 15_000;
const LOGIN_MS = 10_000;
const FROZEN_MS = 5000;
const SAVE_MS = 5000;
const CALL_MS = 180_000;

interface Tab extends BlankTab {
  target: Target;
  /** The guard for what is saved by now. */
  guard(): SecretGuard;
}

export function visit(
  dock: Dock,
  target: Target,
  request: Request,
  { signal, open, keep }: VisitOptions,
): Promise<Visit> {
  const size = viewportOf(request.viewport);
  const guard = (): SecretGuard => probeGuard(dock, target.project, request.route);
  const now = (open && URL.parse(open.page.url())) || target.url;
  if ((!target.env || now.origin !== target.url.origin) && reachOf(now) !== "own") {
    const typed = (request.steps ?? []).map(({ value }) => value);
    refuseSecretIn(secretGuard(dock), "route or a step", [target.url.href, ...typed].join("\n"));
  }
  return withBrowser(dock, async (browser) => {
    signal.throwIfAborted();
    const tabs = tabsOf(dock, browser);
    const taking = open ? Promise.resolve(open) : tabs.take(target, size);
    let isKept = false;
    const { promise: broken, reject } = Promise.withResolvers<never>();
    const stop = (): void => reject(new Error("Stopped."));
    signal.addEventListener("abort", stop);
    if (signal.aborted) stop();
    const crashed = (): void => reject(new Error(`The page ${target.url.href} crashed. ${NEXT.crashed}`));
    const work = async (): Promise<Visit> => {
      const tab = await taking;
      tab.page.on("crash", crashed);
      signal.throwIfAborted();
      tab.recorder.acceptsDialogs = request.dialogs === "accept";
      if (request.colorScheme) await tab.page.emulateMedia({ colorScheme: request.colorScheme });
      if (open) await tab.page.setViewportSize(size);
      return loadAndCapture({ ...tab, target, guard }, request, size, !open);
    };
    try {
      const seen = await valueWithin(CALL_MS, Promise.race([broken, work()]));
      if (!seen) throw new Error(`${target.url.href} was not captured in ${CALL_MS / 1000} s. ${NEXT.frozen}`);
      keep?.(await taking);
      isKept = keep !== undefined;
      return seen;
    } catch (error) {
      // None of these keeps its cause, which may quote a password.
      if (signal.aborted) throw new Error("Stopped.");
      if (!browser.isConnected()) throw new Error(`The browser quit during the call. ${NEXT.browserGone}`);
      throw maskedError(guard(), error);
    } finally {
      signal.removeEventListener("abort", stop);
      // The answer does not wait for it. A tab that never opened has been reported above.
      taking.then(
        (tab) => (isKept ? tab.page.off("crash", crashed) : tabs.giveBack(tab, target, size)),
        () => {},
      );
    }
  });
}

async function loadAndCapture(tab: Tab, request: Request, size: Size, isBlank: boolean): Promise<Visit> {
  const { page, recorder, target } = tab;
  const { login } = target;
  const isLocal = target.env ? target.env === "local" : reachOf(target.url) === "own";
  const servers = isLocal ? await runningServers(target.cwd) : [];
  let positions = await Promise.all(servers.map(positionAfterErrors));
  let notes = isBlank ? await load(tab) : ["This went on in the kept tab."];
  const form = isBlank && login ? await findForm(page, target, login) : undefined;
  if (login && form?.isLogin) {
    const isFormItself = await logIn(tab, login, form);
    positions = await Promise.all(servers.map(positionAfterErrors));
    notes = [`Logged in as ${login.user}.`, ...(await load(tab))];
    if (!isFormItself && (await showsLogin(tab, login))) await failLogin(tab, "the form came back after it");
  } else if (form) {
    notes.push(NOT_THE_LOGIN);
  } else if (
    isBlank &&
    page.url() !== target.url.href &&
    (await firstVisible(page, "input[type=password]").count()) > 0
  ) {
    notes.push(`This looks like a login page. ${SIGN_IN}`);
  }
  const performed = await performSteps(page, request, tab.settle);
  await checkAlive(tab);
  if (request.fullPage) await loadLazyContent(page, tab.settle);
  for (const [at, server] of servers.entries()) {
    const from = positions[at] as number;
    for (const error of logPosition(server) > from || statusOf(server).logStopped
      ? await errorsSince(server, from, tab.guard().mask)
      : []) {
      recorder.add("server", `${server.name}: ${error.lines.join("\n")}`, error.positions.length);
    }
  }
  const { problems, dropped } = await recorder.take();
  if (problems.some(({ text }) => text.includes("ERR_SOCKS_CONNECTION_FAILED"))) notes.push(FENCED_OFF);
  if (dropped > 0) notes.push(`${count(dropped, "further error")} went unrecorded.`);
  const [url, status] = [page.url(), recorder.status];
  const wantsOutline = request.outline || performed.failure?.cause.wantsOutline;
  const [shot, mapped, tokens, outline] = await Promise.all([
    request.action === "errors" ? undefined : takeScreenshot(page, request, size),
    mapStacks(problems, recorder.scripts, tab.context),
    tab.tokens(page),
    wantsOutline ? readOutline(page, request.selector).catch(playwrightMessage) : undefined,
  ]);
  // What a flow leaves in web storage would make its next replay pass, or fail, whatever the page does.
  const saving = tab.save(request.flow || request.save ? "cookies" : undefined).then(() => "", messageOf);
  const unsaved = (await valueWithin(SAVE_MS, saving)) ?? "it took too long";
  if (unsaved) notes.push(`Cookies and storage were not saved: ${oneLine(unsaved)}`);
  const guard = tab.guard().with(tokens);
  const clean = (text: string): string => guard.mask(stripControls(text));
  notes.push(...dialogsAndTabs(recorder, clean));
  return {
    url: clean(url.startsWith("chrome-error:") ? target.url.href : url),
    status,
    problems: mapped.map((problem) => ({ ...problem, text: clean(problem.text) })),
    notes: [...notes, describePartial(performed, clean), shot?.note].flatMap((it) => (it ? clean(it) : [])),
    failures: [describeFailure(performed, clean), shot?.failure].flatMap((it) => (it ? clean(it) : [])),
    png: shot?.png,
    outline:
      typeof outline === "string"
        ? `The outline could not be read: ${oneLine(clean(outline))}`
        : outline && describeOutline(outline, clean),
    typedPassword: performed.typedPassword,
    guard,
  };
}

/** What no picture shows. Each is told once, also where the tab is kept. */
function dialogsAndTabs(recorder: Recorder, clean: (text: string) => string): string[] {
  const dialogs = [...recorder.dialogs].map((it) => oneLine(clean(it), 200));
  recorder.dialogs.clear();
  const tabs = recorder.newTabs
    .splice(0)
    .map((it) => `${oneLine(clean(it.url()), 200)}${it.isClosed() ? " (closed again)" : ""}`);
  const answer = recorder.acceptsDialogs ? "accepted, as by OK" : "dismissed, as by Cancel";
  return [
    ...(dialogs.length > 0 ? [`Dialogs were ${answer}:\n${asData("page", dialogs.join("\n"))}`] : []),
    ...(tabs.length > 0
      ? [`The page opened ${count(tabs.length, "new tab")}:\n${asData("page", tabs.join("\n"))}`]
      : []),
  ];
}

/** Loads the target and lets it settle. Gives notes on what never finished. */
async function load(tab: Tab): Promise<string[]> {
  const { page, target } = tab;
  try {
    await page.goto(target.url.href, { waitUntil: "commit", timeout: ANSWER_MS });
  } catch (error) {
    if (!playwrightMessage(error).includes(EMPTY_ERROR)) {
      throw new Error(whyNotLoaded(error, target.url, ANSWER_MS), { cause: error });
    }
  }
  const notes: string[] = [];
  await page.waitForLoadState("load", { timeout: LOAD_MS }).catch((error) => {
    if (!isTimeout(error)) throw error;
    notes.push(`The page had not finished loading after ${LOAD_MS / 1000} s.`);
  });
  const open = (await tab.settle()).map((url) => oneLine(tab.guard().mask(url.replace(/[?#].*/, "")), 120));
  await checkAlive(tab);
  return open.length > 0 ? [...notes, `Still waiting for: ${listSome([...new Set(open)], 3)}`] : notes;
}

async function checkAlive({ page, target }: Tab): Promise<void> {
  const answered = page.evaluate("true").catch(() => true);
  if (!(await valueWithin(FROZEN_MS, answered)))
    throw new Error(`The page ${target.url.href} is frozen. ${NEXT.frozen}`);
}

async function showsLogin({ page, target }: Tab, login: Login): Promise<boolean> {
  return (await findForm(page, target, login))?.isLogin ?? false;
}

/** Logs in. Gives true if the requested page is the login page itself, which may show the form even after a login. */
async function logIn(tab: Tab, login: Login, form: Form): Promise<boolean> {
  const { page, target, recorder } = tab;
  const formUrl = page.url();
  await recorder.take();
  await submitForm(page, target, login, form);
  const gone = firstVisible(page, login.passwordSelector).waitFor({ state: "hidden", timeout: LOGIN_MS });
  const refused = page.waitForResponse((it) => [401, 403].includes(it.status()) && it.request().method() === "POST", {
    timeout: LOGIN_MS,
  });
  await Promise.race([gone, refused]).catch(() => {});
  await tab.settle();
  if (await showsLogin(tab, login)) await failLogin(tab, "the form is still shown");
  const isFormItself = formUrl === target.url.href && page.url() !== formUrl;
  // From an address that differs only in its hash, the retry would load nothing.
  if (target.url.hash) await page.goto("about:blank");
  await recorder.take();
  return isFormItself;
}

async function failLogin({ page, recorder, target, tokens, guard }: Tab, cause: string): Promise<never> {
  const { mask } = guard().with(await tokens(page));
  const problems = (await recorder.take()).problems.map((problem) => ({ ...problem, text: mask(problem.text) }));
  const seen = problems.length > 0 ? `\n${asData("page", fitProblems(groupSimilar(problems), 2000).text)}` : "";
  throw new Error(`The login as ${target.login?.user} at ${target.url.origin} failed: ${cause}. ${NEXT.login}${seen}`);
}
