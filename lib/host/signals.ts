// How a program of ours ends early.
import { disposeOpenRuntimes } from "./model-runtime.ts";

/** The first signal stops the work in good order. A second, or a crash, waits only for logins to be saved. */
export function handleSignalsAndCrashes(): AbortController {
  const stopper = new AbortController();
  const leave = (): void => void disposeOpenRuntimes().then(() => process.exit(1));
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => (stopper.signal.aborted ? leave() : stopper.abort()));
  }
  process.on("uncaughtException", (error) => {
    console.error(error);
    leave();
  });
  return stopper;
}
