// What /ship starts from: a shop with tests, a dev server and a lint step that only CI runs, and a card for it.

import { join } from "node:path";
import { type GitHub, startGitHub } from "../scripted/github.ts";
import { type Files, makeRepo, writeFiles } from "../scripted/home.ts";
import { adf, type StandInJira, startJira } from "../scripted/jira.ts";
import { makeOrigin } from "../scripted/origin.ts";

export const KEY = "APP-7";
export const CRITERIA = ["The code SAVE10 takes 10% off the total", "An unknown code changes nothing"];

const SHOP: Files = {
  "package.json":
    '{ "name": "shop", "type": "module", "scripts": { "test": "node --test", "dev": "node server.js" } }\n',
  "AGENTS.md": "Money is always a whole number of cents.\n",
  ".github/workflows/ci.yml": `on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: node lint.js
`,
  "lint.js": `import { readFileSync } from "node:fs";

const line = readFileSync("src/cart.js", "utf8").split("\\n").findIndex((it) => it.includes("console.log")) + 1;
if (line > 0) console.error(\`src/cart.js:\${line}: error: console.log is not allowed\`);
process.exitCode = line > 0 ? 1 : 0;
`,
  "server.js": `import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const server = createServer(({ url }, response) => {
  const [file, type] = url === "/cart.js" ? ["src/cart.js", "text/javascript"] : ["index.html", "text/html"];
  response.writeHead(200, { "content-type": type }).end(readFileSync(file));
}).listen(0, "127.0.0.1", () => console.log(\`Listening on http://127.0.0.1:\${server.address().port}/\`));
`,
  "index.html": `<!doctype html>
<title>Cart</title>
<h1></h1>
<script type="module">
  import { total } from "/cart.js";
  document.title = document.querySelector("h1").textContent =
    \`Total: \${total([{ cents: 250, count: 2 }], new URL(location).searchParams.get("code"))} cents\`;
</script>
`,
  "src/cart.js": `export function total(items) {
  return items.reduce((sum, item) => sum + item.cents * item.count, 0);
}
`,
  "cart.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "./src/cart.js";

test("total", () => assert.equal(total([{ cents: 250, count: 2 }]), 500));
`,
};

/** For the home folder. */
export const SAMPLE_USER: Files = {
  ".gitconfig": "[user]\n\tname = Sample\n\temail = sample@example.com\n",
  ".npmrc": "update-notifier=false\n",
};

export interface Shop {
  cwd: string;
  /** The bare repository that stands for GitHub's. */
  origin: string;
  github: GitHub;
  jira: StandInJira;
  /** What points gh at the stand-in. */
  env: Record<string, string>;
  close(): void;
}

/** Sets the shop up in a throwaway home, whose user has a git identity and has signed in to the stand-in Jira. */
export async function openShop(home: string, cwd: string, more: Files = {}): Promise<Shop> {
  const fields = {
    description: adf("Shoppers can enter a code in the cart."),
    customfield_1: CRITERIA.map((it) => `- ${it}`).join("\n"),
  };
  const jira = await startJira({ cards: { [KEY]: { summary: "Discount codes", fields } } });
  const github = await startGitHub();
  const origin = makeOrigin(makeRepo(cwd, { ...SHOP, ...more }), github, "lint.js");
  writeFiles(home, {
    ...SAMPLE_USER,
    [join(".pi", "jira.json")]: JSON.stringify(jira.login),
  });
  const close = (): void => {
    github.close();
    jira.close();
  };
  return { cwd, origin, github, jira, env: { ...github.env, GH_REPO: "o/r" }, close };
}
