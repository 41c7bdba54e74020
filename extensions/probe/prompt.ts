export const WHEN = "see a web page in a browser (screenshot, console, failed requests), such as after a UI change";

export const DESCRIPTION =
  "Load a page in a real browser (Playwright), to check the UI visually or debug it. snap: a screenshot, console errors, exceptions and failed requests. errors: the same without the picture. parity: local beside staging, with their difference. config: the settings. Each call loads the page afresh, unless the last one kept its tab; logins are kept.";

export const FIELDS = {
  route: "A path in env (default local, which is the running dev server unless configured), or a full http(s) URL",
  viewport: "desktop (default), tablet, mobile, or WIDTHxHEIGHT",
  selector: "Capture only this element. CSS, or text=Save",
  waitFor: "Selector that must be visible before the capture, after any steps",
  steps: "Done in order before the capture",
  stepSelector: "Must match one element, except for expect. Optional for press and scroll",
  value:
    "fill: the text, or a select's option. press: the key, such as Enter. drag: the selector to drop on. scroll: top, bottom or pixels; none brings the selector into view. upload: a project file. expect: text that the visible element must hold",
  outline: "Add the accessibility outline and the focus. With errors, it is cheaper than a picture",
  keep: "Leave the tab open: the next call without route goes on in it",
  save: "If the steps pass, save them in the project as a flow of this name. End them with an expect",
  flow: "Replay the saved flow of this name, with action errors, or snap for a picture",
};

export const TAB_KEPT = "The tab is kept: the next call without `route` goes on in it.";

export const UNSAVABLE = {
  failed: "a step failed or the page threw",
  password: "a step types a password. The user can store the login with /probe setup, and the flow start after it",
  settings: "the kept tab's viewport, colorScheme or dialogs changed on the way. Do the steps in one call",
};

export const SIGN_IN = "The user can sign in with /probe login, or store a login with /probe setup.";

export const NOT_THE_LOGIN =
  "The page has the login's two fields, but is not known to be the login page, so nothing was typed. If it is, the user can name it as `login.route` in probe.json.";

export const SCROLLS_INSIDE =
  "The page scrolls inside an element, so fullPage shows no more of it. Use a taller viewport, such as 1280x3000.";

export const BROWSER_FIX = "Install Chrome, Chromium or Edge, or set drydock.probe.browser to a browser's path.";

export const NEXT = {
  noLocal: "Start the app with the dev tool, pass a full URL as `route`, or have the user run /probe setup.",
  noStaging: "Pass a full URL as `route`, or have the user run /probe setup.",
  fenced: "It leads to an address outside the strict sandbox, or its server has ended. Check the dev logs.",
  refused: "Start the server (the dev tool can), or check the port.",
  certificate: "Use http, or have the user trust the certificate or set `ignoreHttpsErrors` for it in probe.json.",
  httpAuth: "The user can put it in the environment's URL with /probe setup, as https://user:password@host.",
  unknownHost: "Check its spelling, and whether it needs a VPN.",
  silent: "Check the server's log, and try again if it was still building.",
  crashed: "It may have run out of memory: look for a runaway loop or allocation. The next call gets a new page.",
  frozen: "Look for an endless loop or render.",
  browserGone: "The next call starts a new one.",
  login: "Do not retry, which may lock the account. The user can mend it with /probe setup, or use /probe login.",
};
export const FENCED_OFF =
  "ERR_SOCKS_CONNECTION_FAILED is the strict sandbox's doing: the page can reach only the dev servers in it.";
