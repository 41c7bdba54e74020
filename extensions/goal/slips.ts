// Ways to type an option that would start a goal without the check or the limit that was meant.
import { basename } from "node:path";
import { type Arguments, parseArguments, type Syntax } from "../../lib/base/arguments.ts";
import { oneLine } from "../../lib/base/text.ts";
import { isDuration } from "../../lib/domain/budget.ts";

export const AS_OBJECTIVE = "To have these words as the objective, put -- before them.";

/** An editor may turn `--` into one long dash. */
const OTHER_DASH = /^(?:-|-?[–—−]-?)(check|budget|time)(?=[\s=])/i;
const PROGRAM = /^[\p{L}\p{N}_.~/$\\][\p{L}\p{M}\p{N}_.~/$\\:@+-]*(?<!:)$/u;
/** These only lead up to the real command, and most of them succeed alone. */
const WRAPPER = /^(?:cd|env|export|time|timeout|nice|sudo|exec|source|\.|test|xvfb-run)$/;
/** `requireQuotedCheck` reads the targets of these from the project's files. */
const HAS_TARGETS = /^(?:g?make|just|task|rake)$/;
const SUBCOMMAND = /^(?:tests?|spec|check|lint|build|compile|verify|package|assemble|run)(?::\S+)?$/;
const ARGUMENT = /^\w+=|^:\w|::/;
const OPERATOR = /^(?:&&|\|\|?|;|\d?>\S*)$/;
const UNIT = /^(?:\$|usd|dollars?|bucks|cents|k|m|thousand|million|\d{3})$/i;
/** No request is this small, so the number was meant as money. */
const MIN_TOKENS = 100;

function slipInCheck(typed: string, check: string, next: string): string | undefined {
  const whole = 'Put the whole command in quotes, with a space after them, as in --check "npm test" OBJECTIVE.';
  const [, bare] = /--check(?:=|\s+)(\S+)/i.exec(typed) ?? [];
  const program = basename(check);
  const goesOn = WRAPPER.test(check) || ARGUMENT.test(next) || (SUBCOMMAND.test(next) && !HAS_TARGETS.test(program));
  const isCut =
    bare === check
      ? !PROGRAM.test(check) || goesOn
      : /["']/.test(check.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/gs, "")) ||
        /--check(?:=|\s+)(["'])(?:(?!\1).)*\1[,.:;]\s/is.test(typed);
  return isCut || OPERATOR.test(next) ? `The check would be ${oneLine(check, 60)}. ${whole}` : undefined;
}

/** What is wrong with the options, and how to type them. */
export function slipIn(typed: string, { options, text }: Arguments, syntax: Syntax): string | undefined {
  const last = options.at(-1);
  const isLiteral = /(?<!\S)--\s+$/.test(typed.slice(0, typed.lastIndexOf(text)));
  const [next = ""] = isLiteral ? [] : text.split(/\s/, 1);
  const check = options.find(({ name }) => name === "check");
  const inCheck = check?.value && slipInCheck(typed, check.value, check === last ? next : "");
  if (inCheck) return inCheck;
  const value = oneLine(`${last?.value} ${next}`, 40);
  if (last?.name === "budget" && /\d$/.test(`${last.value}`) && UNIT.test(next))
    return `Give "${value}" as one word, such as 500k for tokens or $5 for US dollars.`;
  if (last?.name === "time" && isDuration(next)) return `Give "${value}" as one word, such as 1h30m.`;
  const few = options.find(({ name, value }) => name === "budget" && Number(value) < MIN_TOKENS)?.value;
  if (few) return `A budget of ${few} would be in tokens. For US dollars, write $${few}.`;
  if (isLiteral) return undefined;
  const [, dashed] = OTHER_DASH.exec(text) ?? [];
  if (dashed) return `An option starts with two hyphens: --${dashed}. ${AS_OBJECTIVE}`;
  // The `pass` of "make prettier --check pass" is no command.
  const late = parseArguments(typed, { ...syntax, trailing: true })
    .options.slice(options.length)
    .find(({ name, value = "" }) => (name === "check" ? /\s|^flow:/i : /\d/).test(value));
  return late && `Options go before the objective: /goal --${late.name} VALUE OBJECTIVE. ${AS_OBJECTIVE}`;
}
