import assert from "node:assert/strict";
import { test } from "node:test";
import { plain, theme } from "../../test/support/drawn.ts";
import { terminalPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { openWeb, searchService, site } from "../../test/support/web.ts";
import { call, makeWorld } from "../../test/support/world.ts";
import { renderResult } from "./render.ts";

const as = (type) => ({ "content-type": type });
const draw = (result, args, expanded = true, width = 60) =>
  plain(renderResult(result, { expanded }, theme, { args }).render(width));

test("a fetched page is drawn, with no mark of Markdown, JSON or ours", async (t) => {
  const many = Array.from({ length: 9000 }, (_, id) => ({ id }));
  const web = await site(t, {
    "/page": [
      `<main><ol><li><pre>run</pre><li><h3>Card</h3></ol><blockquote><h3>Note</h3><pre># kept</pre></blockquote>
      <p><del>49</del> <a href="https://a.example/x">35</a> <code>[a](b)</code></p>
      <table><tr><th>A<tr><td><a href="https://a.example/">x</a></table></main>`,
    ],
    "/README.md": ["### Install\n```sh\nnpm i", as("text/plain")],
    "/small": ['{"id":12345678901234567890,"tags":["\\u001b[31ma"]}', as("application/json")],
    "/large": [JSON.stringify(many), as("application/json")],
    "/refused": ['{"message":"Slow down"}', as("application/json"), 403],
    "/deep.md": [`${"> - ".repeat(3000)}end`, as("text/markdown")],
  });
  const pi = await openWeb(t);
  const shown = async (path, expanded) =>
    draw(await pi.tool("fetch_url", { url: web.at(path) }), { url: web.at(path) }, expanded);
  assert.deepEqual((await shown("/page")).filter(Boolean), [
    ...["1. │ run", "2. Card", "┃ Note", "┃", "┃ │ # kept", "49 (struck) 35 (https://a.example/x) [a](b)"],
    ...["┌────────────────────────┐", "│ A                      │", "├────────────────────────┤"],
    ...["│ x (https://a.example/) │", "└────────────────────────┘"],
  ]);
  assert.deepEqual(await shown("/README.md"), ["Install", "│ npm i"]);
  assert.deepEqual(await shown("/small"), ["id: 12345678901234567890", "tags:", "  - a"]);
  assert.match((await shown("/large", false)).join("\n"), /^… a part of a JSON document.*\nBytes 0 to 50000 of \d+$/);
  assert.equal((await shown("/refused")).at(-1), "message: Slow down");
  assert.equal((await shown("/deep.md", false)).length, 7);
});

test("a search has one row for each result until it is expanded", async (t) => {
  const pi = await openWeb(t);
  const hit = { title: "Streams", url: "https://a.example/s", content: "### Use A **stream** ```js f(2**3) ```" };
  await searchService(t, () => [{ results: [hit] }]);
  const result = await pi.tool("web_search", { query: "streams" });
  assert.deepEqual(draw(result, {}, false).slice(1), ["1. Streams a.example", "… ctrl+o to expand"]);
  assert.deepEqual(draw(result, {}).slice(1), ["1. Streams", "   https://a.example/s", "   Use A stream f(2**3)"]);
});

test("a result is drawn in a conversation that is taken up again", async (t) => {
  const web = await site(t, { "/page": ["<main><h3>Tides</h3></main>"] });
  const replies = [call("fetch_url", { url: `${web.url}/page` })];
  const settings = { drydock: { tools: "eager", web: { allowHosts: ["127.0.0.1"] } } };
  const world = await makeWorld(t, { settings, script: () => replies.shift() ?? "Finished" });
  const first = await terminalPi(world);
  first.enter("go");
  await first.sees(/^ Tides\n.*Finished/ms);
  const again = await terminalPi(world, { args: [...WITH_PACKAGE, "--continue"] });
  await again.sees(/^ Tides\n.*Finished/ms);
});
