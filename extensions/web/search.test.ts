import assert from "node:assert/strict";
import { test } from "node:test";
import { openWeb, searchService } from "../../test/support/web.ts";

const ASKED = { query: " tide  tables ", count: "2", recency: "Week", domains: "https://www.A.example/docs" };
const results = (field, value = "High & low") =>
  ["b.example", "a.example", "x.a.example", "y.a.example"].map((host) => ({
    title: host === "a.example" ? "Tides" : null,
    url: `https://${host}/`,
    [field]: value,
  }));
const LISTED =
  "1. Tides\nhttps://a.example/\nHigh & low\n\n2. Untitled\nhttps://x.a.example/\nHigh & low\n</search_results>";

async function ask(t, env, reply, name) {
  const calls = await searchService(t, () => [reply]);
  const { text } = await (await openWeb(t, { env })).tool("web_search", ASKED);
  assert.ok(text.startsWith(`2 results from ${name}.`) && text.endsWith(LISTED), text);
  const [{ url, ...call }] = calls;
  return { ...call, to: url.origin + url.pathname, search: Object.fromEntries(url.searchParams) };
}

test("Brave comes first", async (t) => {
  const reply = { web: { results: results("description", "High &amp; low") } };
  const { to, headers, search } = await ask(t, { BRAVE_API_KEY: " k\n", TAVILY_API_KEY: "t" }, reply, "Brave");
  assert.deepEqual([to, headers["x-subscription-token"]], ["https://api.search.brave.com/res/v1/web/search", "k"]);
  assert.deepEqual(search, { q: "tide tables site:a.example", count: "2", text_decorations: "false", freshness: "pw" });
});

for (const [env, name, sent] of [
  [{ TAVILY_API_KEY: "k" }, "Tavily", ["Bearer k", undefined]],
  [{ BRAVE_API_KEY: " " }, "Tavily (keyless)", [undefined, "keyless"]],
]) {
  test(name, async (t) => {
    const { to, headers, body } = await ask(t, env, { results: results("content") }, name);
    assert.deepEqual(
      [to, headers.authorization, headers["x-tavily-access-mode"]],
      ["https://api.tavily.com/search", ...sent],
    );
    assert.deepEqual(
      [body.query, body.max_results, body.time_range, body.include_domains],
      ["tide tables", 2, "week", ["a.example"]],
    );
  });
}

test("Exa", async (t) => {
  const { to, headers, body } = await ask(
    t,
    { EXA_API_KEY: "k" },
    { results: results("highlights", ["High & low"]) },
    "Exa",
  );
  assert.deepEqual(
    [to, headers["x-api-key"], body.numResults, body.includeDomains],
    ["https://api.exa.ai/search", "k", 2, ["a.example"]],
  );
  assert.equal(Math.round((Date.now() - Date.parse(body.startPublishedDate)) / 86_400_000), 7);
});

test("SearXNG, in a folder and behind a password", async (t) => {
  const env = { SEARXNG_URL: "me:p%40@find.test/searx/search/" };
  const { to, headers, search } = await ask(t, env, { results: results("content") }, "SearXNG");
  assert.deepEqual([to, headers.authorization], ["https://find.test/searx/search", `Basic ${btoa("me:p@")}`]);
  assert.deepEqual(search, { q: "tide tables site:a.example", format: "json", time_range: "week" });
});

test("a failure never looks like no results, and never shows the key", async (t) => {
  let reply = null;
  const calls = await searchService(t, () => reply);
  const s = await openWeb(t);
  const cap = { error: { code: "cap", message: "Used up", retry_after_seconds: 3600 } };
  for (const [env, answer, pattern, isError = true] of [
    [{ BRAVE_API_KEY: "k" }, [{ type: "search" }], /^Brave found nothing/, false],
    [{ BRAVE_API_KEY: "k" }, ["<html>Sign in to the Wi-Fi"], /no list of results/],
    [{ TAVILY_API_KEY: "k3y" }, [{ detail: { error: "Bad k3y" } }, 401], /401 \(Bad \[masked secret\]\). Check TAVILY/],
    [{ EXA_API_KEY: "k\n3y" }, [], /^EXA_API_KEY holds a line break[^3]*$/],
    [{ EXA_API_KEY: "k" }, ["", 302, { location: "/elsewhere" }], /Exa answered 302/],
    [{}, [cap, 429], /Used up.*in 1h 0m.*can set BRAVE_API_KEY/],
    [{ SEARXNG_URL: "find.test" }, ["", 403], /json under search.formats/],
    [{ SEARXNG_URL: "find.test" }, [{ results: [], unresponsive_engines: [["a", "timeout"]] }], /a: timeout/],
  ]) {
    reply = answer;
    Object.assign(process.env, env);
    const result = await s.tool("web_search", { query: "tides" });
    for (const name of Object.keys(env)) delete process.env[name];
    assert.match(result.text, pattern);
    assert.equal(result.isError, isError);
  }
  const sent = calls.length;
  assert.match((await s.tool("web_search", { query: " " })).text, /1 to 400 characters/);
  assert.match((await s.tool("web_search", { query: "a", domains: ["two words"] })).text, /not a domain/);
  assert.equal(calls.length, sent);
});

test("a passing fault is retried", async (t) => {
  await searchService(t, (n) => (n === 1 ? ["", 429, { "retry-after": "0" }] : [{ results: results("content") }]));
  assert.match((await (await openWeb(t)).tool("web_search", { query: "a" })).text, /^4 results/);
});
