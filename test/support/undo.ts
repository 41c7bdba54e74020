// A conversation in which the agent and the user both change files, and the user agrees to every question.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { openSession } from "./session.ts";

export const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
export const committed = { "a.txt": LINES, "src/b.txt": "b\n", ".gitignore": ".env\ndata/\n" };
const LISTING = `find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} \\; | sort`;

export async function undoing(t, options = {}) {
  const pi = await openSession(t, { committed, features: ["undo", "bash"], ...options });
  pi.screen.answer = ({ kind }) => kind === "confirm" || "Yes";
  const user = (command) => execSync(command, { cwd: options.cwd ?? pi.cwd, encoding: "latin1" });
  if (options.committed !== null && !options.world)
    user("git config user.name Me; git config user.email me@example.com");
  return Object.assign(pi, {
    user,
    agent: async (command) => assert.equal((await pi.tool("bash", { command })).isError, false),
    listing: () => user(LISTING),
    /** The text of the last dialog. */
    asked() {
      const { kind, title, body } = pi.screen.dialogs.at(-1);
      return kind === "confirm" ? `${title}\n${body}` : title;
    },
    /** The notices of undos and redos that the model gets with the next prompt. */
    async told() {
      await pi.session.prompt("And now?");
      return JSON.stringify(pi.requests.at(-1).sent).match(/The user (undid|brought back).*?<\/(undo|redo)>/g) ?? [];
    },
  });
}
