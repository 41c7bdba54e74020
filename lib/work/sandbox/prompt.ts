import type { Plan } from "./plan.ts";

const FILE_REFUSED = /read-only file system|\bEROFS\b|operation not permitted|\bEPERM\b|resource busy|\bEBUSY\b/i;
const NOT_FOUND = /no such file or directory|\bENOENT\b|command not found|can't chdir/i;
const OFFLINE =
  /network is unreachable|could(?: not|n't) (?:resolve|connect)|failed to connect|name resolution|connection refused|fetch failed|\b(?:ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b/i;
const SERVICE = /connect to (?:the docker|bus)|no server running on/i;
const HALF_CHECKOUT =
  /unable to (?:unlink old|unlink|create file) .*: (?:read-only file system|operation not permitted)/i;
const NO_PROCESS = /\bkill\b.*no such process/i;

export const RELAYED =
  "The strict sandbox gives it no network. The probe and the user can reach it; your commands and other servers cannot.";
export const UNREACHABLE = "The strict sandbox gives it no network, so nothing outside the server itself can connect.";

function limits({ mode, root, isLane }: Plan): string {
  if (mode === "read-only") return "Only temporary folders can be written.";
  const except = isLane ? ".pi; git can be read but not changed" : ".pi and git's hooks and config";
  return `Only temporary folders and ${root} can be written, except ${except}.`;
}

function nextStep({ isLane }: Plan): string {
  return `Do not work around it. If the task needs this, ${isLane ? "say so in your answer" : "ask the user, who can change /sandbox"}.`;
}

export function writeRefused(plan: Plan): string {
  return `The ${plan.mode} sandbox does not allow writing there. ${limits(plan)} ${nextStep(plan)}`;
}

export function readRefused(plan: Plan): string {
  return `The ${plan.mode} sandbox hides that path, or a folder that the search would enter. Stay within ${plan.root}. ${nextStep(plan)}`;
}

/** The kernel does not say why it refused, so this goes by the words that programs print for it. */
export function explain(plan: Plan, output: string, failed: boolean): string | undefined {
  const { network, hidden } = plan.policy;
  const causes = [
    FILE_REFUSED.test(output) && limits(plan),
    HALF_CHECKOUT.test(output) &&
      "git left those files as they were, whatever its exit code: tell the user, who can finish with `!git restore` on them.",
    !network && OFFLINE.test(output) && "There is no network, and each command has a localhost of its own.",
    plan.mode === "strict" &&
      NOT_FOUND.test(output) &&
      (failed || hidden.some((path) => output.includes(path))) &&
      "The home folder is hidden, apart from the project and toolchains.",
    SERVICE.test(output) && "Docker, tmux and the system's services cannot be reached.",
    NO_PROCESS.test(output) && "A command sees only the processes that it started itself.",
  ].filter(Boolean);
  if (causes.length === 0) return undefined;
  return `[The ${plan.mode} sandbox may be the cause. ${causes.join(" ")} ${nextStep(plan)}]`;
}
