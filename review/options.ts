import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { SEVERITIES } from "../extensions/swarm/review/findings.ts";
import { EFFORTS, type Request } from "../extensions/swarm/schema.ts";
import { amount } from "../lib/base/amount.ts";
import { findName } from "../lib/base/schema.ts";
import { messageOf, oneLine } from "../lib/base/text.ts";

const FORMATS = ["text", "json", "sarif"] as const;
const MAX_BUDGET = 1e12;

export type Format = (typeof FORMATS)[number];
export type Severity = (typeof SEVERITIES)[number];

export interface Options {
  format: Format;
  failOn?: Severity;
  /** A folder that gets the report in every format. */
  out?: string;
  request: Request;
}

export const USAGE = `Usage: pi-drydock-review [TARGET] [options]

Reviews a change as /swarm review does, for CI and git hooks. The report goes
to stdout, and progress to stderr.

TARGET is a pull request ('#123' or its URL), a range (A..B, A...B), a commit
or a branch. With none: the uncommitted work, or else this branch.

  --format F          text, json or sarif; default text
  --fail-on SEVERITY  critical, high, medium, low or none; default none
  --comment           post the review on the pull request
  --effort E          quick, normal or deep
  --prove             run code to prove findings, in the sandbox
  --model M           provider/model[:thinking]; default: pi's
  --budget N          stop after this many tokens, such as 500k or 2M
  --out DIR           also write the report there, in every format
  --version           print the version
  --help              print this

It uses pi's logins, or a provider's key from the environment.

Exit code: 0 no finding is at or above --fail-on; 1 one is; 2 the change could
not be reviewed, or not all of it.
`;

const TEXT = { type: "string" } as const;
const SWITCH = { type: "boolean" } as const;
const FLAGS = {
  ...{ format: TEXT, "fail-on": TEXT, effort: TEXT, model: TEXT, budget: TEXT, out: TEXT },
  ...{ comment: SWITCH, prove: SWITCH, help: { ...SWITCH, short: "h" }, version: { ...SWITCH, short: "v" } },
};

export function readOptions(args: string[]): Options | "help" | "version" {
  try {
    const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
    if (values.help) return "help";
    if (values.version) return "version";
    const [target, second] = positionals;
    if (second !== undefined) throw new Error(`There is one TARGET, and "${oneLine(second, 80)}" is a second`);
    // An empty value usually comes from an unset shell variable, and the default would review something else.
    const [blank] = Object.entries({ ...values, target }).find(([, it]) => `${it}`.trim() === "") ?? [];
    if (blank) throw new Error(`${blank === "target" ? "TARGET" : `--${blank}`} is empty`);
    const failOn = oneOf("fail-on", values["fail-on"], [...SEVERITIES, "none"]);
    const { comment, prove, model } = values;
    const effort = oneOf("effort", values.effort, EFFORTS);
    const budget = amount("budget", values.budget, MAX_BUDGET);
    const given = Object.entries({ target, comment, prove, model, effort, budget }).filter(([, it]) => it);
    return {
      format: oneOf("format", values.format, FORMATS) ?? "text",
      failOn: failOn === "none" ? undefined : failOn,
      out: values.out && resolve(values.out),
      request: { action: "review", ...Object.fromEntries(given) },
    };
  } catch (error) {
    // After their first sentence, the errors of Node's parser give advice that does not fit this program.
    const isFromParser = (error as NodeJS.ErrnoException).code?.startsWith("ERR_PARSE_ARGS");
    const problem = isFromParser ? messageOf(error).split(/\.\s/)[0] : messageOf(error);
    throw new Error(`${problem}. See pi-drydock-review --help.`, { cause: error });
  }
}

function oneOf<const T extends string>(name: string, given: string | undefined, choices: readonly T[]): T | undefined {
  if (given === undefined) return undefined;
  const choice = findName(choices, given);
  if (!choice) throw new Error(`--${name} is "${oneLine(given, 40)}", but must be one of ${choices.join(", ")}`);
  return choice;
}
