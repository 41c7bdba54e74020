// The real pi program, which alone uses the real loader: in print mode, over RPC, and in tmux.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { skipWelcome } from "../../scripts/scripted/home.ts";
import { alive, PACKAGE, PI, until } from "./world.ts";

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
  const tmux = (...words) =>
    execFileSync("tmux", ["-u", "-S", socket, "-f", "/dev/null", ...words], { env: world.env, encoding: "utf8" });
  const size = ["-x", String(columns), "-y", String(rows)];
  tmux("new-session", "-d", ...size, "-c", world.cwd, ...(world.program ?? [process.execPath, program]), ...args);
  const pid = Number(tmux("display-message", "-p", "#{pane_pid}"));
  world.cleanup(async () => {
    if (alive(pid)) process.kill(pid, "SIGKILL");
    await until(() => !alive(pid));
  });
  const screen = () => tmux("capture-pane", "-p");
  const waitFor = async (check) => {
    await until(() => check(screen())).catch(() => {
      throw new Error(`The screen never met ${check}:\n${screen()}`);
    });
    return screen();
  };
  const sees = (pattern) => waitFor(Object.assign((shown) => pattern.test(shown), { toString: () => `${pattern}` }));
  const type = (typed) => tmux("send-keys", "-l", "--", typed);
  const press = (...keys) => tmux("send-keys", ...keys);
  /** A pasted line opens no completion list that would take the Enter. */
  const enter = (line) => {
    type(`\x1b[200~${line}\x1b[201~`);
    press("Enter");
  };
  const resize = (width) => tmux("resize-window", "-x", String(width));
  await sees(ready);
  return { pid, resize, screen, sees, waitFor, type, press, enter };
}
