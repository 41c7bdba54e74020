import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { oneLine } from "../../base/text.ts";
import { findProgram } from "../../host/programs.ts";
import type { Dock, Need } from "../../session/dock.ts";
import { bubblewrapArguments } from "./bubblewrap.ts";
import type { Policy } from "./policy.ts";
import { seatbeltArguments } from "./seatbelt.ts";

export interface Backend {
  program: string;
  /** The arguments that go ahead of the confined program. */
  argumentsFor(policy: Policy, cwd: string): string[];
}

export interface MissingBackend extends Need {
  /** The first half of a `fix` that ends in /reload, for a program that has no such command. */
  setup?: string;
}

const TRIAL: Policy = { writable: [], readable: [], hidden: [], sockets: [], network: false };
const TRIAL_MS = 30_000;

/** The programs that passed the trial. */
const working = new Set<string>();

/** This machine's sandbox, or what it lacks. It is tried first: a kernel or a container may forbid an installed one. */
export async function findBackend(): Promise<Backend | MissingBackend> {
  const mac = process.platform === "darwin";
  if (!mac && process.platform !== "linux") return { what: "Linux or macOS", fix: "On Windows, use WSL." };
  const program = mac ? "/usr/bin/sandbox-exec" : await findProgram("bwrap");
  if (!program) return fixedBySetup("bubblewrap", "Install your system's bubblewrap package");
  const argumentsFor = mac ? seatbeltArguments : bubblewrapArguments;
  try {
    const trial = [...argumentsFor(TRIAL, "/"), "/bin/sh", "-c", ":"];
    if (!working.has(program)) await promisify(execFile)(program, trial, { cwd: "/", timeout: TRIAL_MS });
    working.add(program);
    return { program, argumentsFor };
  } catch (error) {
    const said = oneLine((error as { stderr?: string }).stderr ?? "");
    const what = `a working ${mac ? "Seatbelt" : "bubblewrap"} (${said || "it did not run"})`;
    if (mac) return { what, fix: "Start pi outside any other sandbox." };
    return fixedBySetup(what, "Allow it unprivileged user namespaces");
  }
}

/** `findBackend`, cached for the session. */
export function backendOf(dock: Dock): Promise<Backend | MissingBackend> {
  return dock.service("sandbox-backend", findBackend);
}

function fixedBySetup(what: string, setup: string): MissingBackend {
  return { what, fix: `${setup}, then /reload.`, setup };
}
