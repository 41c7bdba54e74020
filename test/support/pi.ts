// The real pi program, which alone uses the real loader: in print mode, over RPC, and in tmux.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { skipWelcome } from "../../scripts/scripted/home.ts";
import { openTerminal } from "../../scripts/scripted/terminal.ts";
import { PACKAGE, PI, until } from "./world.ts";

export const WITH_PACKAGE = ["--extension", PACKAGE];

/** `world.program` names another way to start pi than Node. */
function startPi({ program: [program, ...first] = [process.execPath, PI] }, args, options) {
  return spawn(program, [...first, ...args], options);
}

export async function runPi(world, args, { env = world.env, cwd = world.cwd } = {}) {
  const child = startPi(world, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  world.cleanup(() => child.kill("SIGKILL"));
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return { stdout, stderr, code };
}

export const printPi = (world, ...args) => runPi(world, [...WITH_PACKAGE, "-p", ...args]);

/** `answer(request)` plays the user in dialogs. */
export function rpcPi(world, { args = WITH_PACKAGE, answer = () => ({ cancelled: true }) } = {}) {
  const options = { cwd: world.cwd, env: world.env, stdio: ["pipe", "pipe", "inherit"] };
  const child = startPi(world, ["--mode", "rpc", ...args], options);
  const exited = once(child, "exit");
  const events = [];
  const write = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  child.stdin.on("error", () => {});
  createInterface({ input: child.stdout }).on("line", (line) => {
    const event = JSON.parse(line);
    events.push(event);
    if (["select", "confirm", "input", "editor"].includes(event.method)) {
      write({ type: "extension_ui_response", id: event.id, ...answer(event) });
    }
  });
  const kill = (signal = "SIGKILL") => {
    child.kill(signal);
    return exited;
  };
  world.cleanup(kill);
  let ids = 0;
  const send = (message) => {
    const id = String(++ids);
    write({ ...message, id });
    return until(() => events.find((event) => event.type === "response" && event.id === id), message.type);
  };
  /** Sends a prompt or command, waits for its end, and gives the notices and extension messages on the way. */
  async function prompt(message) {
    const from = events.length;
    const { data } = await send({ type: "prompt", message });
    if (data?.disposition === "started") await until(() => events.slice(from).some((e) => e.type === "agent_settled"));
    return events
      .slice(from)
      .flatMap((event) => {
        if (event.method === "notify") return [event.message];
        const added = event.type === "message_end" && event.message.role === "custom";
        return added && event.message.customType !== "drydock:git" ? [event.message.content] : [];
      })
      .join("\n");
  }
  return { pid: child.pid, events, send, prompt, kill, post: (message) => write({ type: "prompt", message }) };
}

let terminals = 0;

/** pi's terminal UI in a tmux server of its own. Only with `welcome` may it show the lines of a first start. */
export async function terminalPi(
  world,
  { args = WITH_PACKAGE, columns = 80, rows = 24, program = PI, ready = /\bmodel\b/, welcome = false } = {},
) {
  if (!welcome) skipWelcome(world.home);
  const socket = join(world.home, `tmux-${++terminals}`);
  const command = [...(world.program ?? [process.execPath, program]), ...args];
  const terminal = openTerminal(command, { socket, cwd: world.cwd, env: world.env, columns, rows });
  world.cleanup(() => terminal.close("SIGKILL"));
  const sees = (pattern) => terminal.waitFor((shown) => pattern.test(shown), `${pattern}`);
  /** A pasted line opens no completion list that would take the Enter. */
  const enter = (line) => {
    terminal.type(`\x1b[200~${line}\x1b[201~`);
    terminal.press("Enter");
  };
  await sees(ready);
  return { ...terminal, sees, enter };
}
