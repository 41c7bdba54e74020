// `--setup`: pi's terminal UI, opened at its login. An editor takes exit code 0 for "logged in".
import { type ExtensionAPI, main } from "@earendil-works/pi-coding-agent";
import { openLogin } from "../lib/host/terminal.ts";

const POLL_MS = 1000;

export async function setUp(): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    console.error("The login needs a terminal. Run `pi-drydock-acp --setup` in one.");
    process.exit(1);
  }
  await main(["--no-session", "--no-approve"], { extensionFactories: [{ name: "setup", factory, hidden: true }] });
}

function factory(pi: ExtensionAPI): void {
  let timer: NodeJS.Timeout | undefined;
  let models = 0;
  process.on("exit", () => {
    if (models === 0) process.exitCode = 1;
  });
  pi.on("session_start", ({ reason }, ctx) => {
    const before = ctx.modelRegistry.getAvailable().length;
    models = before;
    // A new login ends pi one poll later, so that pi has saved its choice of model and the user has seen that it
    // worked.
    timer = setInterval(() => {
      if (models > before) ctx.shutdown();
      else models = ctx.modelRegistry.getAvailable().length;
    }, POLL_MS);
    if (reason === "startup") openLogin(ctx.ui);
  });
  pi.on("session_shutdown", (_event, ctx) => {
    clearInterval(timer);
    models = ctx.modelRegistry.getAvailable().length;
  });
}
