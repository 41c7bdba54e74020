// Secrets that are known by where they stand: after a secret's name or flag, in a URL's login, in a header.
import { assignments } from "./assignments.ts";
import type { Certainty, Found } from "./found.ts";
import { asLiteral, asPassword, isPlaceholder, isRandom } from "./looks.ts";

const URL_LOGIN = /:\/\/([^\s/:@"'`]{0,200})(?::([^\s/"'`]{1,300}))?@(?=([\w.[\]-]{1,200}))/g;
const HEADER = /\b(Basic|[Bb]earer|[Tt]oken) +([\w+/.~-]{8,20000}=*)/g;
/** Programs that take a password after one letter, and SQL's clause for one. */
const SHORT_FLAG =
  /\b(?:(?:mysql|mariadb)\w{0,10}\b[^\n|;]{0,200}? -p|(?:sshpass|docker login)\b[^\n|;]{0,200}? -p ?|IDENTIFIED BY (?=')|redis-cli\b[^\n|;]{0,200}? -a |curl\b[^\n|;]{0,400}? (?:-u|--user)[ =]["']?[^\s:]{1,100}:)["']?(?!\d+:\d)([^\s"']{4,200})/g;
const LOCAL_HOST = /^(localhost|127\.|0\.0\.0\.0|\[::1\]|[\w-]+$)|(^|\.)example(\.\w+)?$|\.(test|local|invalid)$/;

function at(end: number, value: string, certainty: Certainty | undefined, what: string): Found[] {
  return certainty ? [{ start: end - value.length, end, certainty, what }] : [];
}

function urlLogins(text: string): Found[] {
  return [...text.matchAll(URL_LOGIN)].flatMap(({ index, 0: all, 1: user = "", 2: password, 3: host = "" }) => {
    const usual = password ? asPassword(password) : isRandom(user) && !isPlaceholder(user) ? "possible" : undefined;
    const certainty = usual && LOCAL_HOST.test(host) ? "possible" : usual;
    return at(index + all.length - 1, password ?? user, certainty, "a login in a URL");
  });
}

function headers(text: string): Found[] {
  return [...text.matchAll(HEADER)].flatMap(({ index, 0: all, 1: scheme, 2: value = "" }) => {
    const login = scheme === "Basic" && /^[ -~]*?:([ -~]+)$/.exec(Buffer.from(value, "base64").toString())?.[1];
    const certainty = login
      ? (asPassword(login) ?? "possible")
      : asLiteral(scheme === "Bearer" ? "login" : "shared", value);
    return at(index + all.length, value, certainty, "a login in a header");
  });
}

function shortFlags(text: string): Found[] {
  return [...text.matchAll(SHORT_FLAG)].flatMap(({ index, 0: all, 1: value = "" }) =>
    at(index + all.length, value, asPassword(value), "a password in a command"),
  );
}

export function secretsByPlace(text: string): Found[] {
  return [assignments, urlLogins, headers, shortFlags].flatMap((find) => find(text));
}
