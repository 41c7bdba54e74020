// Which form is the login. A form that edits a user, signs one up or changes a password has the same two fields, and
// filling it in would write our login into a record. So a form is left alone unless something says that it logs in.
import { wordsOf } from "../../lib/base/secrets/looks.ts";
import type { Login } from "./config.ts";

export interface FormFacts {
  /** The address of the page that shows it. */
  url: string;
  /** Where it is sent. */
  action: string;
  /** The label of the button that sends it. */
  button: string;
  heading: string;
  /** It has a second password field, stands for a PUT or a PATCH, or does not hold the user field. */
  isOtherKind: boolean;
  wantsNewPassword: boolean;
  /** It has no further field to type in, and nobody's name in the user field. */
  isBare: boolean;
}

const LOG_IN =
  "(?:log|sign) ?(?:in|on)|anmelden|anmeldung|einloggen|connexion|se connecter|iniciar sesi[oó]n|entrar|acceder|accedi|inloggen|logga in|zaloguj(?: się)?|войти|ログイン|登录|登入|로그인";
const LOGIN_LABEL = new RegExp(`^\\P{L}*(?:please )?(?:${LOG_IN})(?: now| (?:to|with) .{1,40})?\\P{L}*$`, "iu");
const LOGIN_PATH = new RegExp(
  `(?:^| )(?:${LOG_IN}|sessions?(?: new)?|auth|authenticate|authorize|sso)(?: php| aspx?| html?| jsp)?$`,
);
const SIGN_UP_LABEL = /\b(create|register|sign ?up|join|get started)\b/i;
const EDIT_LABEL = /\b(save|update|add|change|reset|set|delete|remove|invite|apply|confirm)\b/i;
const OTHER_PATH = /(^| )(edit|update|create|add|change|reset|invite|register|sign ?up|join|settings|profile|\d+)( |$)/;
const WAY_BACK = /next|return|redirect|continue|callback|from|back|goto|dest/i;

/** `asked` is the address that the call gave, and `named` that of `login.route`. */
export function isLoginForm(form: FormFacts, asked: URL, { origins = [] }: Login, named?: URL): boolean {
  const url = new URL(form.url);
  if (form.isOtherKind || SIGN_UP_LABEL.test(form.button)) return false;
  if (named) return placeOf(url) === placeOf(named);
  if (EDIT_LABEL.test(form.button)) return false;
  if (LOGIN_LABEL.test(form.button)) return true;
  const paths = [url, URL.parse(form.action) ?? url].map((it) => wordsOf(routeOf(it)));
  if (form.wantsNewPassword || paths.some((path) => OTHER_PATH.test(path))) return false;
  if (paths.some((path) => LOGIN_PATH.test(path))) return true;
  const notesWayBack = [...url.searchParams].some(([name, to]) => WAY_BACK.test(name) && to.includes(asked.pathname));
  const isLoginHost = url.origin !== asked.origin && origins.some((it) => URL.parse(it.trim())?.origin === url.origin);
  const wasSentHere = placeOf(url) !== placeOf(asked) && (notesWayBack || isLoginHost);
  return form.isBare && (wasSentHere || LOGIN_LABEL.test(form.heading));
}

/** The path, and the part of the hash that a router takes for one. */
function routeOf({ pathname, hash }: URL): string {
  return `${pathname}/${/^#!?\/([^?]*)/.exec(hash)?.[1] ?? ""}`.replace(/\/+/g, "/").replace(/\/$/, "");
}

function placeOf(url: URL): string {
  return url.origin + routeOf(url);
}
