import assert from "node:assert/strict";
import { test } from "node:test";
import { terminalPi } from "./support/pi.ts";
import { site } from "./support/web.ts";
import { call, makeWorld } from "./support/world.ts";

const as = (type) => ({ "content-type": type });
const REPORT = "### Found\n\n```js\nlet a;\n```\n\n| A | B |\n| - | - |\n| 修正 | 2 |";

test("the terminal shows no mark of ours, folded or not, and all of someone else's text", async (t) => {
  const web = await site(t, {
    "/page": ["<main><h3>Tides</h3><p>High at noon.</p><pre>tide --now</pre></main>", as("text/html")],
    "/script": ["# a comment\necho hi", as("text/plain")],
  });
  const replies = [
    call("create_goal", { objective: "Look around" }),
    call("fetch_url", { url: new URL("/page", web.url).href }),
    call("fetch_url", { url: new URL("/script", web.url).href }),
    call("workflow", { script: `return ${JSON.stringify(REPORT)};` }),
    call("edit", { path: "a.js", edits: [{ oldText: "const one = 2;", newText: "x" }] }),
    call("bash", { command: "printf '<log>\\nmine\\n</log>'" }),
    call("update_goal", { status: "complete", reason: "Seen" }),
  ];
  const world = await makeWorld(t, {
    committed: { "a.js": "const one = 1;\n" },
    settings: { drydock: { tools: "eager", web: { allowHosts: ["127.0.0.1"] } } },
    script: () => replies.shift() ?? "Finished",
  });
  const pi = await terminalPi(world, { columns: 60, rows: 130 });
  pi.enter("go");
  const folded = await pi.sees(/Receipt: goal complete/);
  pi.press("C-o");
  for (const screen of [folded, await pi.sees(/Tool output: expanded/)]) {
    const results = screen.slice(screen.indexOf("create_goal")).replace(/return "###.*?";/s, "");
    assert.doesNotMatch(results, /##|`|<\/?(web_page|workflow-\w+|file)>|\[goal-receipt\]/);
    assert.match(results, /Tides.*│ tide --now.*# a comment.*Found.*│ let a;.*│ 修正 │.*const one = 1;.*<log>\s+mine/s);
  }
  pi.resize(40);
  await pi.sees(/^─{40}$/m);
});
