import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import type { TSchema } from "typebox";
import { Value } from "typebox/value";
import { isInside } from "../../base/paths.ts";
import { coerceToSchema } from "../../base/schema.ts";
import { messageOf, oneLine } from "../../base/text.ts";
import { withoutThoughts } from "../../base/thoughts.ts";
import { findProgram } from "../../host/programs.ts";
import type { Need } from "../../session/dock.ts";
import type { Charge } from "../models/calls.ts";
import { recordProcess } from "../process/records.ts";
import { supervisorOf } from "../process/supervisor.ts";
import { laneEnv } from "../sandbox/lane-env.ts";
import { projectOf } from "../sandbox/project.ts";
import { codexSandbox } from "./codex-sandbox.ts";
import { untrustedArguments } from "./codex-untrusted.ts";
import { LoopDetector, REPEATING } from "./loop-detector.ts";
import { ANSWER_AS_JSON, filesAreIn, folderRules, jsonReminder } from "./prompt.ts";
import { strictSchema, withoutNulls } from "./strict-schema.ts";
import type { Engine, LaneHost, LaneSpec } from "./types.ts";
import { refuseWithheldFiles } from "./withheld.ts";

interface CodexEvent {
  type: string;
  message?: string;
  error?: { message: string };
  item?: { type: string; text?: string; command?: string; aggregated_output?: string; changes?: { path: string }[] };
  usage?: Record<string, number | undefined>;
}

export const CODEX_NEED: Need = {
  what: "the codex program",
  fix: 'Run `npm install -g @openai/codex` and `codex login`, or set drydock.swarm.engine to "pi".',
};

/** Codex does not tell its model's window; this is below that of every model it offers. */
const CONTEXT_WINDOW = 200_000;
/** With its server down, Codex reconnects for ever. */
const MAX_ERRORS_IN_A_ROW = 10;

/** Runs lanes as `codex exec` children, held by Codex's own sandbox. Without a model, Codex uses its default. */
export async function codexEngine(named?: string): Promise<Engine> {
  const program = await findProgram("codex");
  if (!program) throw new Error(`The codex engine needs ${CODEX_NEED.what}. ${CODEX_NEED.fix}`);
  const model = named?.trim().replace(/^openai(-codex)?\//, "") || undefined;
  return {
    name: `codex/${model ?? "default"}`,
    contextWindow: CONTEXT_WINDOW,
    gated: false,
    takesNoMessages: "A Codex lane cannot take a message. You can only stop it.",
    async run(spec, host) {
      const { schema } = spec;
      if (!schema || spec.tools) throw new Error("a Codex lane needs a schema, and takes no list of tools");
      await refuseWithheldFiles(host.dock, spec.cwd, host.signal);
      const scratch = await mkdtemp(join(tmpdir(), "drydock-"));
      try {
        const schemaFile = join(scratch, "schema.json");
        await writeFile(schemaFile, strictSchema(schema));
        const start = spec.untrusted ? join(scratch, "start") : spec.cwd;
        if (spec.untrusted) await mkdir(start);
        const sandbox = await (spec.untrusted
          ? untrustedArguments(program, start, spec, host)
          : codexSandbox(spec, host.signal));
        const args = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", ...sandbox, "-C", start];
        args.push("--output-schema", schemaFile, ...(model ? [`--model=${model}`] : []), "-");
        const prompt = [
          spec.role,
          spec.untrusted && filesAreIn(spec.cwd),
          rulesNotLoaded(spec, host),
          spec.shared,
          spec.prompt,
          ANSWER_AS_JSON,
        ]
          .filter(Boolean)
          .join("\n\n");
        const first = readAnswer(schema, await exec({ program, args, start, model, prompt }, spec, host));
        if (!first.problem) return first.value;
        // An ephemeral thread cannot be resumed, so the reminder is a second run.
        const again = `${prompt}\n${jsonReminder(first.problem)}`;
        const second = readAnswer(schema, await exec({ program, args, start, model, prompt: again }, spec, host));
        if (second.problem) throw new Error(`it ended twice without a valid answer: ${second.problem}`);
        return second.value;
      } finally {
        await rm(scratch, { recursive: true, force: true });
      }
    },
  };
}

/** Codex loads the AGENTS.md files down to its working folder, and none below it. On untrusted files it loads none. */
function rulesNotLoaded({ context = [], cwd, untrusted }: LaneSpec, { dock }: LaneHost): string {
  const below = context.filter(({ path }) => untrusted || (dirname(path) !== cwd && isInside(cwd, path)));
  const nameOf = (path: string): string => relative(isInside(cwd, path) ? cwd : projectOf(dock.ctx.cwd), path);
  return below.map(({ path, content }) => folderRules(nameOf(path), content)).join("\n\n");
}

/** Codex does not check the answer against the schema. */
function readAnswer(schema: TSchema, text: string): { value?: unknown; problem?: string } {
  try {
    const value = coerceToSchema(schema, withoutNulls(schema, jsonIn(text)));
    const [error] = Value.Errors(schema, value);
    return error ? { problem: `${error.instancePath} ${error.message}`.trim() } : { value };
  } catch {
    return { problem: "it was not JSON" };
  }
}

/** Thoughts may come before the JSON. Markers in its strings are text. */
function jsonIn(answer: string): unknown {
  const parse = (text: string): unknown => JSON.parse(text.trim().replace(/^```\w*\s|```$/g, ""));
  try {
    return parse(answer);
  } catch (error) {
    const bare = withoutThoughts(answer, { mayQuote: true });
    if (!answer.includes(bare)) throw error;
    return parse(bare);
  }
}

/** One `codex exec`. Gives its last message. */
async function exec(
  {
    program,
    args,
    start,
    model,
    prompt,
  }: { program: string; args: string[]; start: string; model?: string; prompt: string },
  { cwd, label, access }: LaneSpec,
  host: LaneHost,
): Promise<string> {
  const stdout = new PassThrough();
  let lastWords = "";
  const child = await supervisorOf(host.dock).start({
    program,
    args,
    cwd: start,
    env: access === "write" ? laneEnv(process.env, cwd) : undefined,
    input: prompt,
    signal: host.signal,
    onOutput(chunk, stream) {
      if (stream === "stdout") stdout.write(chunk);
      else {
        lastWords = chunk.toString();
        host.log(lastWords.trimEnd());
      }
    },
  });
  void child.exit.then(() => stdout.end());
  const recorded = recordProcess(child.pid, { source: host.source, title: label }).catch((error) =>
    host.log(messageOf(error)),
  );
  let answer = "";
  let cause = "";
  let completed = false;
  let metered = false;
  let errorsInARow = 0;
  const repeats = new LoopDetector();
  for await (const line of createInterface({ input: stdout })) {
    host.log(line);
    const { type, item, usage, message, error } = parseEvent(line);
    if (type === "error" || type === "turn.failed") {
      cause = error?.message ?? message ?? cause;
      host.retrying(oneLine(cause));
      if (++errorsInARow >= MAX_ERRORS_IN_A_ROW) void child.stop();
    } else if (item && item.type !== "error") {
      errorsInARow = 0;
      host.progress(item.command ?? item.type.replace("_", " "));
      for (const { path } of item.changes ?? []) host.wrote(path);
      if (item.type === "agent_message") answer = item.text ?? "";
      if (type !== "item.completed") continue;
      // An event names the files of an edit but not its text, so every edit counts as new.
      if (item.changes) repeats.add([line]);
      // Nothing can be said to a running `codex exec`, so it cannot be told to answer first.
      if (item.command && repeats.add([[item.command, item.aggregated_output]])) host.fail(REPEATING);
    } else if (type === "turn.completed") {
      completed = true;
      const charge = chargeOf(usage ?? {}, model);
      metered = charge.usage.totalTokens > 0;
      host.charge(charge);
    }
  }
  const [code] = await Promise.all([child.exit, recorded]);
  // Codex reports usage only with a turn that completes.
  if (!metered) host.markSpendUnknown();
  if (!completed || code !== 0) throw new Error(`codex exited with code ${code}: ${cause || lastWords}`);
  return answer;
}

function parseEvent(line: string): CodexEvent {
  try {
    return { ...JSON.parse(line) };
  } catch {
    return { type: "noise" };
  }
}

/** Codex counts cached tokens as part of the input, and reports no price. */
function chargeOf(usage: NonNullable<CodexEvent["usage"]>, model = "default"): Charge {
  const { input_tokens: sent = 0, output_tokens: output = 0 } = usage;
  const { cached_input_tokens: cacheRead = 0, cache_write_input_tokens: cacheWrite = 0 } = usage;
  const input = Math.max(0, sent - cacheRead - cacheWrite);
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  return {
    provider: "codex",
    model,
    usage: { input, output, cacheRead, cacheWrite, totalTokens: sent + output, cost },
  };
}
