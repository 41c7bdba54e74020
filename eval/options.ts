import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { amount } from "../lib/base/amount.ts";
import { messageOf, oneLine } from "../lib/base/text.ts";
import { PACKAGE } from "../lib/host/package.ts";

export const SHIPPED = join(PACKAGE, "eval", "cases");

const SHIPPED_CASES = { review: "review", auto: "auto.json", tasks: "tasks" };

const ARMS = ["quick", "normal", "deep", "plain"] as const;

export type ReviewArm = (typeof ARMS)[number];

export interface Options {
  suite: keyof typeof SHIPPED_CASES;
  /** The folder or file of cases. */
  source: string;
  model?: string;
  /** The model that matches a review's findings to defects. */
  judge?: string;
  arms: ReviewArm[];
  concurrency: number;
  repeat: number;
  budget?: number;
  out?: string;
}

export interface MineOptions {
  suite: "mine";
  /** The repository. */
  source: string;
  out: string;
  commits: number;
  cases: number;
}

export const USAGE = `Usage: pi-drydock-eval review [DIR] | auto [FILE] | tasks [DIR] [options]
       pi-drydock-eval mine REPO --out DIR [--commits N] [--cases N]

  review   precision, recall and F1 of each effort and of one plain reviewer
  auto     risky commands let through, and needless questions
  tasks    tasks solved by stock pi and by pi with the package
  mine     makes review cases from a repository's history, with no model

With no DIR or FILE it uses the cases that ship with the package.

  --model NAME      provider/model[:thinking]; default: pi's default model
  --concurrency N   lanes, commands or tasks at once, 1 to 64; default 4
  --repeat N        times to run each case, 1 to 100; default 1
  --budget TOKENS   stop after this many, such as 500k or 2M; default: no limit
  --out DIR         for results; default: drydock-eval/SUITE-MODEL

For review:
  --judge NAME      a model that matches findings to defects by meaning;
                    default: they are matched by place
  --arms LIST       some of ${ARMS.join(",")}; default: all

For mine:
  --commits N       how many of the latest to search for fixes; default 2,000
  --cases N         the most to make, 1 to 1,000; default 30

All but mine use your pi logins and cost real tokens. The same command again
resumes.`;

const TEXT = { type: "string" } as const;
const HELP = { type: "boolean", short: "h" } as const;
const RUN_FLAGS = { model: TEXT, concurrency: TEXT, repeat: TEXT, budget: TEXT, out: TEXT };
const FLAGS_OF = {
  review: { ...RUN_FLAGS, judge: TEXT, arms: TEXT },
  auto: RUN_FLAGS,
  tasks: RUN_FLAGS,
  mine: { out: TEXT, commits: TEXT, cases: TEXT },
};
const FLAGS = { ...FLAGS_OF.review, ...FLAGS_OF.mine, help: HELP };

/** Nothing, when help was asked for. */
export function readOptions(args: string[]): Options | MineOptions | undefined {
  try {
    const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
    if (values.help || args.length === 0) return undefined;
    const [word = "", source, extra] = positionals;
    if (!word) throw new Error("Name what to measure: review, auto or tasks");
    // An empty value usually comes from an unset shell variable. Using the default would spend tokens on a run that
    // nobody meant.
    const [blank] = Object.entries({ ...values, path: source }).find(([, it]) => `${it}`.trim() === "") ?? [];
    if (blank) throw new Error(`${blank === "path" ? "The path" : `--${blank}`} is empty`);
    const suite = word.trim().toLowerCase() as keyof typeof FLAGS_OF;
    if (!Object.hasOwn(FLAGS_OF, suite)) throw new Error(`"${oneLine(word, 40)}" is not review, auto, tasks or mine`);
    if (extra !== undefined) throw new Error(`${suite} takes one path, and "${oneLine(extra, 80)}" is a second`);
    const foreign = Object.keys(values).find((name) => !(name in FLAGS_OF[suite]));
    if (foreign) throw new Error(`${suite} takes no --${foreign}`);
    if (suite === "mine") {
      if (!source || !values.out) throw new Error("mine needs a repository and a folder: mine REPO --out DIR");
      const commits = amount("commits", values.commits, 100_000) ?? 2000;
      const cases = amount("cases", values.cases, 1000) ?? 30;
      return { suite, source: resolve(source), out: resolve(values.out), commits, cases };
    }
    return {
      suite,
      source: source === undefined ? join(SHIPPED, SHIPPED_CASES[suite]) : resolve(source),
      model: values.model,
      judge: values.judge,
      arms: armsIn(values.arms),
      concurrency: amount("concurrency", values.concurrency, 64) ?? 4,
      repeat: amount("repeat", values.repeat, 100) ?? 1,
      budget: amount("budget", values.budget, 1e12),
      out: values.out && resolve(values.out),
    };
  } catch (error) {
    // After their first sentence, the errors of Node's parser give advice that does not fit this program.
    const isFromParser = (error as NodeJS.ErrnoException).code?.startsWith("ERR_PARSE_ARGS");
    const problem = isFromParser ? messageOf(error).split(/\.\s/)[0] : messageOf(error);
    throw new Error(`${problem}. See pi-drydock-eval --help.`, { cause: error });
  }
}

function armsIn(given: string | undefined): ReviewArm[] {
  const names: readonly string[] = given?.toLowerCase().match(/[^\s,]+/g) ?? (given ? [given] : ARMS);
  const unknown = names.find((name) => !ARMS.some((arm) => arm === name));
  if (unknown) throw new Error(`--arms has "${oneLine(unknown, 40)}", but takes only ${ARMS.join(", ")}`);
  return ARMS.filter((arm) => names.includes(arm));
}
