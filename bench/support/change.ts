// A sample change to review, and a model that finds three defects in it.
import { type Files, makeRepo } from "../../scripts/scripted/home.ts";
import { call, type ModelRequest, type Reply } from "../../scripts/scripted/model.ts";
import { roleOf, verdicts } from "../../scripts/scripted/roles.ts";

const THINGS = ["order", "invoice", "refund", "parcel", "coupon", "account"];
const VERBS = ["settle", "audit", "merge", "price", "split", "renew", "close", "route", "quote"];

/** A function of 21 lines and a blank one. Editing it replaces three lines and adds one. */
function source(file: number, at: number, edited: boolean): string {
  const thing = THINGS[(file + at) % THINGS.length];
  const name = `${VERBS[at % VERBS.length]}Batch${file}x${at}`;
  return `/** Totals the open ${thing}s of one customer, and records the result. */
export async function ${name}(store, customerId, options = {}) {
  const customer = await store.customers.find(customerId);
  if (!customer) throw new Error(\`No customer \${customerId}\`);
  const ${thing}s = await store.${thing}s.list({ customerId, state: ${edited ? 'options.state ?? "open"' : '"open"'} });
  const skipped = [];
  let total = 0;
  for (const ${thing} of ${thing}s) {
    if (${thing}.amount ${edited ? "<=" : "<"} ${at * 5}) {
      skipped.push(${thing}.id);
      continue;
    }
${edited ? `    const rate = options.rates?.[${thing}.currency] ?? 1;\n` : ""}    total += ${edited ? `Math.round(${thing}.amount * rate)` : `${thing}.amount`};
  }
  const entry = { customerId, total, skipped, at: Date.now() };
  if (!options.dryRun) {
    await store.ledger.append("${name}", entry);
    store.events.emit("${thing}.totalled", entry);
  }
  return entry;
}

`;
}

const pathOf = (file: number): string => `src/area${Math.floor(file / 5)}/batch${file}.js`;

/** In each file, half of its 16 functions are edited and two are added: 100 changed lines. */
export function makeChange(folder: string, files: number): string {
  const tree = (after: boolean): Files => {
    const text = (file: number): string =>
      Array.from({ length: after ? 18 : 16 }, (_, at) => source(file, at, after && at < 16 && at % 2 === 0)).join("");
    return Object.fromEntries(Array.from({ length: files }, (_, file) => [pathOf(file), text(file)]));
  };
  return makeRepo(folder, tree(false), tree(true));
}

export const FINDINGS = [
  ["An amount at the threshold is skipped", 9, "An order of exactly the minimum is left out of the total."],
  ["An unknown currency counts at par", 13, "With no rate for yen, 5,000 yen is added as 5,000 dollars."],
  ["Closed items can be totalled again", 5, "A caller passes the state closed, and the ledger gets it twice."],
].map(([title, line, scenario], file) => ({ file: pathOf(file), line, severity: "high", title, scenario }));

export const REASON = "Traced from the caller: nothing checks this before the total is written.";

/** Answers at once, with no look at other files. The judge confirms every candidate. */
export function reviewer(request: ModelRequest): Reply {
  if (roleOf(request) === "main") return { text: "ok" };
  if (roleOf(request) === "finder") {
    const reads = (file: number): boolean => request.first.includes(`function settleBatch${file}x0(`);
    return call("submit", { findings: FINDINGS.filter((_, file) => reads(file)) });
  }
  return verdicts(request, () => ({ reason: REASON }));
}

export function checkReport(report: string): void {
  if (!report.includes("Review: 3 confirmed")) throw new Error(`The review failed: ${report}`);
}

/** Each file has a function whose body changes, and which the next file calls, so that there are uses to look up. */
export function manyFiles(length: number, word: string): Files {
  const text = (n: number): string => {
    const body = Array.from(
      { length: 12 },
      (_, row) => `  const step${row} = ${row % 2 ? word : "kept"}(input, ${row});\n`,
    );
    return `export function work${n}(input) {\n${body.join("")}}\n\nexport const previous = () => work${n - 1}(0);\n`;
  };
  return Object.fromEntries(Array.from({ length }, (_, n) => [`src/${n % 50}/file${n}.js`, text(n)]));
}
