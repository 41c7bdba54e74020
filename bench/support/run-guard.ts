// In a fresh process: the guard's work for one review. The arguments are the project and a JSON file of lanes' messages.
import { readFileSync } from "node:fs";
import "@earendil-works/pi-coding-agent";

const [project = "", file = ""] = process.argv.slice(2);
const messages: string[] = JSON.parse(readFileSync(file, "utf8"));
const [{ SecretGuard }, { KnownValues }] = await Promise.all([
  import("../../lib/work/secrets/guard.ts"),
  import("../../lib/work/secrets/known.ts"),
]);
const startedAt = performance.now();
const known = new KnownValues();
const guard = new SecretGuard(known.read([project]).flat());
for (const message of messages) {
  known.read([project]);
  guard.mask(message);
}
console.log(performance.now() - startedAt);
