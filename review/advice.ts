// The review's messages are written for pi, and advise commands that this program's user cannot type.

const REWORDINGS: [forPi: RegExp, forProgram: string][] = [
  [/\/swarm review branch\b/g, "pi-drydock-review origin/main...HEAD"],
  // A shell takes a bare `#` for the start of a comment.
  [/\/swarm review (#\d+)/g, "pi-drydock-review '$1'"],
  [/\/swarm review\b/g, "pi-drydock-review"],
  [/ \/swarm offers it again\./g, ""],
  [/Use \/login, then pick one with \/model\.|Sign in with \/login\./g, "Sign in to a provider in pi."],
  [/Use \/login, or name another model\./g, "Sign in to it in pi, or name another with --model."],
  [/(then|Then) \/reload\./g, "$1 run this again."],
  [/ See \/(drydock|sandbox)\./g, ""],
];

/** For the review's own messages. A finding may quote such a command, and stays as it is. */
export function withOwnAdvice(message: string): string {
  return REWORDINGS.reduce((text, [forPi, forProgram]) => text.replace(forPi, forProgram), message);
}
