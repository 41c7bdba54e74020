// The agent's process: its connection to the editor, and its end.

import { type Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { DEFAULT_MAX_MESSAGE_BYTES, ndJsonStream, RequestError } from "@agentclientprotocol/sdk";
import { messageOf } from "../lib/base/text.ts";
import { disposeOpenRuntimes } from "../lib/host/model-runtime.ts";
import { setUpProcess } from "../lib/host/process.ts";
import { Agent } from "./agent.ts";
import { captureOutput, log } from "./log.ts";

/** The editor's stdin and stdout, from bin/wire.mjs. */
export interface Wire {
  input: Readable;
  output: Writable;
  /** All that was written has been passed on. */
  closed: Promise<unknown>;
}

const CLOSE_MS = 10_000;
/** For the answers to requests that came just before the end. */
const LAST_ANSWERS_MS = 50;
const NEWLINE = 10;

export async function main(args: string[], wire: Wire): Promise<void> {
  const { flags, byKind } = optionsIn(args);
  await setUpProcess();
  captureOutput();
  const agent = new Agent(flags, byKind);
  const connection = agent.app().connect(ndJsonStream(Writable.toWeb(wire.output), linesOf(wire)));
  await new Promise((end) => {
    wire.input.on("end", end).on("error", end);
    wire.output.on("error", end);
    void connection.closed.then(end);
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, end);
  });
  setTimeout(() => {
    log("A thread did not close in time.");
    void exit(1);
  }, CLOSE_MS);
  await agent.closeAll();
  await sleep(LAST_ANSWERS_MS);
  wire.output.end();
  await wire.closed;
  await exit(0);
}

/** A thread that failed to open or to close still has its runtime, which may be saving a refreshed login. */
async function exit(code: number): Promise<never> {
  await disposeOpenRuntimes();
  process.exit(code);
}

/** `flags` are for pi's extensions. */
function optionsIn(args: string[]): { flags: Map<string, string>; byKind: boolean } {
  try {
    const options = { "max-turns": { type: "string" }, "options-by-kind": { type: "boolean" } } as const;
    const { "max-turns": turns, "options-by-kind": byKind = false } = parseArgs({ args, options }).values;
    if (turns !== undefined && !/^[1-9]\d{0,5}$/.test(turns)) throw new Error("--max-turns must be from 1 to 999999");
    return { flags: new Map(turns ? [["max-turns", turns]] : []), byKind };
  } catch (error) {
    console.error(`${messageOf(error)}. See pi-drydock-acp --help.`);
    process.exit(2);
  }
}

/** Passes whole lines on. One that is too long is answered here, since the SDK would end the connection. */
function linesOf({ input, output }: Wire): ReadableStream<Uint8Array> {
  const why = `a message may have ${DEFAULT_MAX_MESSAGE_BYTES / 2 ** 20} MB. Attach less.`;
  const { code, message } = RequestError.invalidRequest(undefined, why);
  let parts: Buffer[] = [];
  let size = 0;
  return new ReadableStream({
    start(lines): void {
      const endLine = (): void => {
        if (size <= DEFAULT_MAX_MESSAGE_BYTES) lines.enqueue(Buffer.concat(parts));
        else output.write(`${JSON.stringify({ jsonrpc: "2.0", id: idIn(parts[0]), error: { code, message } })}\n`);
        [parts, size] = [[], 0];
      };
      input.on("data", (chunk: Buffer) => {
        for (let from = 0; from < chunk.length; ) {
          const to = chunk.indexOf(NEWLINE, from) + 1 || chunk.length;
          size += to - from;
          if (size <= DEFAULT_MAX_MESSAGE_BYTES) parts.push(chunk.subarray(from, to));
          if (chunk[to - 1] === NEWLINE) endLine();
          from = to;
        }
      });
    },
  });
}

/** The id at the head of a request, so that its sender does not wait for ever. */
function idIn(head?: Buffer): unknown {
  const id = /^\s*\{[^{]*"id"\s*:\s*(\d+|"[\w-]*")/.exec(head?.toString("utf8", 0, 300) ?? "")?.[1];
  return id === undefined ? null : id.startsWith('"') ? id.slice(1, -1) : Number(id);
}
