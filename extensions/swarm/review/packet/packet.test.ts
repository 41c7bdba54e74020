import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { openSession } from "../../../../test/support/session.ts";
import { asked, DIRTY, reviewers } from "../../../../test/support/swarm.ts";
import { makeRepo } from "../../../../test/support/world.ts";
import { changedFunctions } from "./functions.ts";
import { numberedDiff } from "./numbered.ts";
import { MAX_PARTS, PART_LINES, piecesOf, sectionsOf, splitIntoParts } from "./parts.ts";

const lines = (length, make) => Array.from({ length }, (_, n) => make(n));
const added = (path, length) => ({ path, rows: lines(length, (n) => ({ kind: "+", line: n + 1, text: `x${n}` })) });
const pathsOf = (parts) => parts.map((pieces) => sectionsOf(pieces).map(({ file }) => file.path));
const sectionOf = (text, tag) => text.match(new RegExp(`<${tag}>\\n(.*?)\\n</${tag}>`, "s"))?.[1];

async function packetOf(t, options, words = "", prepare = () => {}) {
  const pi = await openSession(t, { ...options, script: reviewers() });
  prepare(pi);
  const report = await pi.command(`/swarm review ${words}`);
  return { pi, report, packet: asked(pi, "finder")[0].first };
}

// In each sample, `+` marks the changed line and `|` the other lines of the function that holds it.
const FUNCTIONS = {
  "a method with a comment and a long signature": `
 export class Cart {
   other() {}
 
|  /**
|   * Sums.
|   */
|  total(
|    items,
|  ): number {
|    if (items) {
+      return 1;
|    }
|
|    return 0;
|  }
   next() {}
 }`,
  "a decorated Python method": `
 class Cart:
     size = 1
|    @cached
|    def total(self):
|        for item in self:
+            yield item
|        return 0
 
     def other(self):
         pass`,
  "a C function with a label and a conditional part": `
 int other;
|static int total(void)
|{
|#ifdef X
|\tgoto out;
|#endif
|out:
+\treturn 0;
|}
 int next;`,
  "a Rust function in an impl": `
 impl<T> Cart<T> {
|    pub fn total(&self) -> u32
|    where
|        T: Sum,
|    {
+        0
|    }
 }`,
};
for (const [name, sample] of Object.entries(FUNCTIONS)) {
  test(`the function around a change is found: ${name}`, () => {
    const marked = sample.split("\n").slice(1);
    const rows = marked.map((text, at) => ({ kind: text[0] === "+" ? "+" : " ", line: at + 1, text: text.slice(1) }));
    const inside = (text) => /^[|+]/.test(text);
    const found = changedFunctions(rows).map(({ first, last }) => [first, last]);
    assert.deepEqual(found, [[marked.findIndex(inside), marked.findLastIndex(inside)]]);
  });
}

test("the packet has the whole function, the uses of what changed, the commits and the rules", async (t) => {
  const body = lines(30, (n) => `  step(${n});\n`).join("");
  const cart = (head, last, more = "") =>
    `${lines(20, (n) => `const far${n} = 0;\n`).join("")}${head} {\n${body}  ${last};\n}\n${more}`;
  const committed = {
    "src/cart.js": cart("export function totalOf(items)", "return 1", "export const MAX_ITEMS = 9;\n"),
    "src/page.js": "show(totalOf(cart));\nlimit(MAX_ITEMS);\nsubtotalOf(cart);\n",
    "test/cart.test.js": "assert(totalOf([]) === 1);\n",
    ".env": "MAX_ITEMS=hunter2\n",
    "Review.md": "\ufeffMoney is in cents.\r\n",
  };
  const { packet } = await packetOf(t, { committed }, "branch mind </notes> this", (pi) => {
    pi.git("checkout", "-qb", "work");
    pi.write({ "src/cart.js": cart("export function totalOf(items)", "return 2") });
    pi.git("commit", "-qam", "Count twice\n\nAs asked.");
  });
  const change = sectionOf(packet, "change");
  assert.match(change, /^=== src\/cart\.js\n21 {2}export function totalOf.*\n {3}- {2}return 1;\n52 \+ {2}return 2;/s);
  assert.doesNotMatch(change, /far/);
  assert.deepEqual(sectionOf(packet, "uses").split("\n"), [
    "MAX_ITEMS",
    "  src/page.js:2: limit(MAX_ITEMS);",
    "totalOf",
    "  src/page.js:1: show(totalOf(cart));",
    "  test/cart.test.js:1: assert(totalOf([]) === 1);",
  ]);
  assert.deepEqual(
    ["commits", "review_rules", "notes"].map((tag) => sectionOf(packet, tag)),
    ["Count twice\n\nAs asked.", "Money is in cents.", "mind <\\/notes> this"],
  );
});

test("what does not fit, or cannot be read, is named to the lane and in the report", async (t) => {
  for (const [rules, expected] of [
    ["x".repeat(20_005), /the last 5 characters of REVIEW\.md/],
    [Buffer.from("\ufeffCents.", "utf16le"), /REVIEW\.md \(it is not UTF-8/],
  ]) {
    const { packet, report, pi } = await packetOf(t, {
      ...DIRTY,
      committed: { ...DIRTY.committed, "REVIEW.md": rules },
    });
    for (const text of [packet, report]) assert.match(text, expected);
    await pi.close();
  }
});

test("every changed folder's AGENTS.md goes to its part, or is named", async (t) => {
  const each = (name, text) => Object.fromEntries(lines(25, (n) => [`f${n}/${name}`, text(n)]));
  const committed = each("AGENTS.md", (n) => (n === 7 ? "x".repeat(50_000) : `Rule ${n}.`));
  const { pi, report } = await packetOf(t, { committed, changed: each("deep/a.js", () => "1\n") });
  assert.equal(asked(pi, "finder")[0].system.match(/Rule \d+\./g).length, 24);
  assert.match(report, /the rules in f7\/AGENTS\.md$/m);
});

test("a large change is pasted once, and every finder knows all files", async (t) => {
  const text = (file) => lines(100, (n) => `line_${file}_${n}();\n`).join("");
  const changed = Object.fromEntries(lines(60, (n) => [`src/m${n % 12}/f${n}.js`, text(n)]));
  const { pi } = await packetOf(t, { changed });
  const packets = asked(pi, "finder").map(({ first }) => first);
  const seen = packets.flatMap((packet) => packet.match(/line_\d+_\d+/g));
  assert.deepEqual([packets.length, seen.length, new Set(seen).size], [4, 6000, 6000]);
  for (const packet of packets) assert.equal(sectionOf(packet, "files").split("\n").length, 60);
});

test("a review of several repositories finds uses across them", async (t) => {
  const { packet } = await packetOf(t, { committed: null }, "--repos api,web", (pi) => {
    makeRepo(`${pi.cwd}/api`, { "a.js": "send(body.user_name);\n" }, { "a.js": "send(body.login);\n" });
    makeRepo(`${pi.cwd}/web`, { "w.js": "post({ user_name });\n" });
  });
  assert.match(sectionOf(packet, "uses"), /web\/w\.js:1: post/);
});

test("source comes first with its tests, and parts end between folders", () => {
  const sizes = {
    "README.md": 50,
    "tests/test_pay.py": 500,
    "shop/cart.py": 600,
    "pay/pay.py": 700,
    "shop/stock.py": 600,
  };
  const files = Object.entries(sizes).map(([path, length]) => added(path, length));
  assert.deepEqual(pathsOf(splitIntoParts(piecesOf(files, 150_000))), [
    ["pay/pay.py", "tests/test_pay.py"],
    ["shop/cart.py", "shop/stock.py", "README.md"],
  ]);
  assert.equal(splitIntoParts(piecesOf([added("a.js", 1000), added("b.js", PART_LINES - 1000)], 150_000)).length, 1);
  assert.throws(
    () =>
      splitIntoParts(
        piecesOf(
          lines(MAX_PARTS + 1, (n) => added(`${n}.js`, PART_LINES)),
          150_000,
        ),
      ),
    /over 256 parts/,
  );
});

test("splitting loses no character, keeps line numbers and overfills no part", async () => {
  const texts = fc.array(fc.stringMatching(/^[a-z]{0,900}$/, { size: "large" }), { minLength: 1, maxLength: 8 });
  const property = fc.property(fc.array(texts, { maxLength: 5 }), fc.integer({ min: 700, max: 3000 }), (all, size) => {
    const files = all.map((own, n) => ({
      path: `${n}`,
      rows: own.map((text, at) => ({ kind: "+", line: at + 1, text })),
    }));
    const parts = splitIntoParts(piecesOf(files, size)).map((pieces) => numberedDiff(sectionsOf(pieces), 0).text);
    const rebuilt = all.map((own) => own.map(() => ""));
    let file = 0;
    for (const [, path, line, text] of parts.join("\n").matchAll(/^=== (\d)|^(\d+) \+(.*)/gm)) {
      if (path) file = Number(path);
      else rebuilt[file][line - 1] += text;
    }
    assert.deepEqual(rebuilt, all);
    assert.ok(parts.every((text) => text.length <= size));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
