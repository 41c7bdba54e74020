// What pi's bash tool does inside, for the code that runs commands in its place.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { searchPath } from "./programs.ts";

/** The environment that pi's own bash gives a command. */
export function shellEnv({ sessionManager, model, thinkingLevel }: ExtensionContext): NodeJS.ProcessEnv {
  return {
    ...process.env,
    PATH: searchPath(),
    PI_SESSION_ID: sessionManager.getSessionId(),
    PI_SESSION_FILE: sessionManager.getSessionFile(),
    PI_PROVIDER: model?.provider,
    PI_MODEL: model?.id,
    PI_REASONING_LEVEL: thinkingLevel,
  };
}

/** What `BashOperations.exec` throws for a cancelled command. pi's tool knows it by its message. */
export function bashAbortError(): Error {
  return new Error("aborted");
}

/** What `BashOperations.exec` throws for a command that ran out of time. pi's tool knows it by its message. */
export function bashTimeoutError(seconds: number | undefined): Error {
  return new Error(`timeout:${seconds}`);
}
