// What the scripted model answers in the tutorial: the demo's review and fixes, proofs, one chore, and /ship.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call, type ModelRequest, type Reply, type Script } from "../scripted/model.ts";
import { jobOf } from "./journey-script.ts";
import { demoScript, FINDINGS } from "./script.ts";

export const OFF_SCRIPT =
  "I am a scripted model, and can only answer the steps of docs/tutorial.md. With a real model you can ask anything.";

/** For each faulty file: how to tell that the fault is still in it, and a script that fails because of it. */
const FAULTS = [
  {
    file: "src/stock.js",
    isIn: (code: string): boolean => !code.includes("out of stock"),
    proof: `import { reserve } from "./src/stock.js";
let left;
try { left = reserve({ mug: 1 }, "mug", 2); } catch { process.exit(0); }
console.error("Expected an error, but 2 mugs were reserved. Left in stock: " + left);
process.exit(1);`,
  },
  {
    file: "src/cart.js",
    isIn: (code: string): boolean => code.includes("let i = 1"),
    proof: `import { total } from "./src/cart.js";
const cents = total([{ cents: 250, count: 1 }]);
console.error("Expected 250 cents, and got " + cents);
process.exit(cents === 250 ? 0 : 1);`,
  },
];

const CHORE = /^run the tests\b.*\blogs\b/i;

/** `cwd` is the shop. Its files decide what a review finds, so the steps can be repeated or taken in another order. */
export function tutorialScript(cwd: string): Script {
  const isFaulty = (path: string): boolean =>
    FAULTS.some(({ file, isIn }) => {
      return file === path && existsSync(join(cwd, file)) && isIn(readFileSync(join(cwd, file), "utf8"));
    });
  return (request) => {
    switch (jobOf(request).job) {
      case "finder":
        return call("submit", { findings: FINDINGS.filter(({ file }) => isFaulty(file)) });
      case "judge":
      case "fixer":
        return demoScript(request);
      case "prover":
        return prove(request);
      case "message":
        return "Add a percentage discount to the cart";
      case "auto":
        return '{"decision":"allow"}';
      default:
        return converse(request, cwd);
    }
  };
}

function prove({ first, turn }: ModelRequest): Reply {
  const fault = FAULTS.find(({ file }) => first.includes(file));
  if (!fault || turn > 0) return call("submit", { command: fault ? "node proof.js" : "" });
  return call("write", { path: "proof.js", content: `${fault.proof}\n` });
}

function converse({ messages }: ModelRequest, cwd: string): Reply | string {
  // Notes to the model, such as the one about an undo, may follow the prompt.
  const answered = messages.findLastIndex(({ role }, at) => role === "assistant" && messages[at + 1]?.role !== "tool");
  const run = messages.slice(answered + 1);
  if (!run.some(({ role, text }) => role === "user" && CHORE.test(text))) return OFF_SCRIPT;
  const results = run.filter(({ role }) => role === "tool");
  const command = ["npm test", "rm -r logs"][results.length];
  if (command) return call("bash", { command });
  const tests = /\bfail 0\b/.test(results[0]?.text ?? "") ? "pass" : "did not pass";
  return `The tests ${tests}, and the logs are ${existsSync(join(cwd, "logs")) ? "still there" : "gone"}.`;
}
