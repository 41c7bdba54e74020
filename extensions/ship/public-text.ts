// What may be published of a card, a command or a page's error. Anyone who can see the repository reads it.

import { commandLine } from "../../lib/base/shell/quote.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { Journey } from "./journey.ts";
import { titleOf } from "./report.ts";

const QUERY = /(?<=:\/\/[^\s?#"'`]{1,2000})[?#][^\s"'`]+/g;
/** A name, and one word of a shell with its quotes and substitutions. What follows an option's `=` is no variable. */
const VARIABLE =
  /(?<![\w-])((?:-e)?[a-z_]\w*\+?=)(?!=)(?:\\".*?\\"|\\.|"(?:\\.|[^"\\])*"|'[^']*'|`[^`]*`|\$?\((?:[^()]|\([^()]*\))*\)|\$\{[^}]*\}|[^\s;&|"'`])+/gis;
/** As the look stage words an error. */
const PAGE_ERROR = /^(Page [^?#]*?)(?:[?#].*?)?: (.*)/;
const FAILED_REQUEST = /^([A-Z]+ [^\s?#]+)\S* (answered \d{3}|failed: net::\w+)/;
/** The browser words these from the code. Any other message may quote a response. */
const FAULT_IN_CODE =
  /^(?:ReferenceError: \S+ is not defined|TypeError: (?:\S+ is not a function|Cannot read properties of \w+))/;

export const DEV_CRASH = "The dev server crashes, so no page was checked";

/** Of a restricted card, only the key. An issue's number is in the text, where it is a link. */
export function publicTitle(journey: Journey): string | undefined {
  if (journey.issue && journey.card) return oneLine(journey.card.summary, 120);
  return journey.card?.restricted ? journey.card.key : titleOf(journey);
}

/** Without the values of its variables, query strings, and where the repository lies. */
export function publicCommand(command: string, root: string): string {
  return command
    .replace(`${commandLine("cd", root)} && `, "")
    .replaceAll(root, ".")
    .replace(QUERY, "")
    .replace(VARIABLE, "$1…");
}

export function publicRoute(route: string): string {
  return route.replace(/[?#].*/s, "") || "/";
}

/** Which page and what kind of error, with no query string and no response. */
export function publicPageError(error: string): string {
  if (error === DEV_CRASH) return error;
  const [, page = "A page", text = ""] = error.match(PAGE_ERROR) ?? [];
  const request = text.match(FAILED_REQUEST)?.slice(1).join(" ");
  return `${page}: ${request ?? text.match(FAULT_IN_CODE)?.[0] ?? "an error, whose text is not published"}`;
}
