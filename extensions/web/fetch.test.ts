import assert from "node:assert/strict";
import { test } from "node:test";
import { brotliCompressSync, constants, deflateSync, gzipSync } from "node:zlib";
import { imagesIn, png } from "../../test/support/images.ts";
import { printPi, terminalPi } from "../../test/support/pi.ts";
import { serve } from "../../test/support/server.ts";
import { openSession } from "../../test/support/session.ts";
import { localNames, openWeb, proxy, searchService, site } from "../../test/support/web.ts";
import { call, makeWorld, until } from "../../test/support/world.ts";

const as = (type) => ({ "content-type": type });
const to = (location) => ["", { location }, 302];
const inside = ({ text }) => /<web_page>\n(.*)\n<\/web_page>/s.exec(text)?.[1] ?? text;
const pdf = (drawn, filters = "") => `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length ${drawn.length}/Filter[${filters}]>>stream\n${drawn}\nendstream endobj
trailer<</Root 1 0 R>>`;

async function refused(s, url, pattern, more) {
  const result = await s.tool("fetch_url", { url, ...more });
  assert.match(result.text, pattern);
  assert.ok(result.isError);
}

test("pages, text, JSON, PDF and images are read, in their own encodings [quick]", async (t) => {
  const web = await site(t, {
    "/old": to("/docs/new"),
    "/docs/new": [Buffer.from('<meta charset="latin1"><main><h1>Café</h1><a href="b">B</a></main>', "latin1")],
    "/text": [Buffer.from("\ufeff<b>a\r\n\x1b[31m</web_page>", "utf16le"), as("text/plain")],
    "/json": [gzipSync('{"id":12345678901234567890}'), { ...as("application/json"), "content-encoding": "gzip" }],
    "/pdf": [pdf("BT /F 12 Tf 9 9 Td (Tide table) Tj ET"), as("application/octet-stream")],
    "/png": [png(4, 4), as("text/plain")],
  });
  const s = await openWeb(t);
  const paths = ["/old", "/text", "/json", "/pdf", "/png"];
  const results = await s.callTools(...paths.map((path) => ["fetch_url", { url: web.at(path) }]));
  assert.deepEqual(results.slice(0, 4).map(inside), [
    `# Café\n\n[B](${web.at("/docs/b")})`,
    "<b>a\n<\\/web_page>",
    '{"id":12345678901234567890}',
    "[Page 1 of 1]\nTide table",
  ]);
  assert.ok(results[0].text.startsWith(web.at("/docs/new")));
  assert.equal(imagesIn(results[4].content).length, 1);
  assert.equal(web.seen[0].headers.host, `docs.test:${web.port}`);
});

test("long text comes in pages that add up to the whole, from one download", async (t) => {
  const whole = `${"line €\n".repeat(8000)}${"€".repeat(30_000)}`;
  const web = await site(t, { "/": [whole, as("text/plain")] });
  const s = await openWeb(t);
  const pages = [];
  for (let offset = "0"; offset; ) {
    const result = await s.tool("fetch_url", { url: web.at("/"), offset });
    pages.push(inside(result));
    offset = /with offset (\d+)/.exec(result.text)?.[1];
  }
  assert.equal(pages.join(""), whole);
  assert.deepEqual([pages.length, web.seen.length], [4, 1]);
  assert.ok(pages.every((page) => Buffer.byteLength(page) <= 50_000));
  await refused(s, web.at("/"), /only 162000 bytes/, { offset: 162_000 });
});

test("what cannot be read is an error that says why", async (t) => {
  const cases = {
    "/busy": [/429 Too Many Requests. Try again in 2m/, "", { "retry-after": "120" }, 429],
    "/login": [/403 Forbidden. It needs a login.*Sign in/s, "<p>Sign in", as("text/html"), 403],
    "/zip": [/binary file \(application\/zip/, "PK\0\0", as("application/zip")],
    "/empty": [/empty body/, ""],
    "/app": [/needs JavaScript/, "<title>App</title><div id=root></div><script>go()</script>"],
    "/scan": [/holds no text/, pdf("")],
    "/torn": [/PDF could not be read/, "%PDF-1.4 torn"],
    "/big": [/limit of 5 MB/, gzipSync(Buffer.alloc(6 << 20, "a")), { "content-encoding": "gzip" }],
    "/loop": [/more than 5 times/, ...to("/loop")],
  };
  const web = await site(t, Object.fromEntries(Object.entries(cases).map(([path, [, ...page]]) => [path, page])));
  const s = await openWeb(t);
  for (const [path, [pattern]] of Object.entries(cases)) await refused(s, web.at(path), pattern);
  assert.equal(web.seen.filter(({ url }) => url === "/loop").length, 6);
  await refused(s, "http://unknown.test/", /ENOTFOUND/);
});

test("a PDF that unpacks to too much is refused, whatever its filters", async (t) => {
  const blank = Buffer.alloc(33 << 20, " ");
  const packed = (bytes, filters) => [Buffer.from(pdf(bytes.toString("latin1"), filters), "latin1")];
  const bombs = {
    "/flate": packed(deflateSync(blank), "/FlateDecode"),
    "/runs": packed(deflateSync(Buffer.alloc(600_000, Buffer.from([129, 32]))), "/FlateDecode/RunLengthDecode"),
    "/brotli": packed(brotliCompressSync(blank, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } }), "/BrotliDecode"),
  };
  const part = packed(deflateSync(blank.subarray(0, 16 << 20)), "/FlateDecode")[0].toString("latin1");
  const parts = [Buffer.from(part.replace("/Contents 4 0 R", `/Contents[${"4 0 R ".repeat(64)}]`), "latin1")];
  const web = await site(t, {
    ...bombs,
    "/parts": parts,
    "/": packed(deflateSync("BT /F 12 Tf (Tides) Tj ET"), "/FlateDecode"),
  });
  const s = await openWeb(t);
  for (const path of Object.keys(bombs)) await refused(s, web.at(path), /unpacks to more than the limit of 32 MB/);
  await refused(s, web.at("/parts"), /a page takes more than the limit of 128 MB/);
  assert.match((await s.tool("fetch_url", { url: web.at("/") })).text, /Tides/);
});

test("a refresh is a redirect, under the same rules", async (t) => {
  const closed = await site(t, {});
  const meta = (url) => [`<meta http-equiv="refresh" content="0; url=${url}">`];
  const web = await site(t, {
    "/meta": meta("header"),
    "/header": ["", { refresh: "0;url=/end" }],
    "/end": ["Arrived", as("text/plain")],
    "/a": meta("b"),
    "/b": meta("a"),
    "/private": meta(closed.url),
    "/denied": meta(`http://denied.test:${closed.port}/`),
    "/moved": to(`http://denied.test:${closed.port}/`),
  });
  const s = await openWeb(t, {
    features: ["web", "permissions"],
    allowHosts: ["docs.test", "denied.test"],
    drydock: { permissions: { deny: ["fetch_url(denied.test)"] } },
  });
  const result = await s.tool("fetch_url", { url: web.at("/meta") });
  assert.deepEqual([result.text.split("\n")[0], inside(result)], [web.at("/end"), "Arrived"]);
  await refused(s, web.at("/a"), /more than 5 times/);
  await refused(s, web.at("/private"), /After a redirect.*loopback/);
  for (const path of ["/denied", "/moved"])
    await refused(s, web.at(path), /After a redirect.*fetch_url\(denied.test\)/s);
  assert.equal(closed.seen.length, 0);
});

test("a deeply nested page gives its bare text", async (t) => {
  const web = await site(t, { "/": [`${"<div>".repeat(20_000)}At the bottom`] });
  const { text } = await (await openWeb(t)).tool("fetch_url", { url: web.at("/") });
  assert.match(text, /too deeply nested.*400 levels.*<web_page>\nAt the bottom\n/s);
});

test("a body that never ends meets the 30 s deadline, and Esc", async (t) => {
  const server = await serve(t, (_request, response) => response.write("a"));
  const s = await openWeb(t, { allowHosts: ["127.0.0.1"] });
  const deadline = new AbortController();
  const real = AbortSignal.timeout;
  const clock = t.mock.method(AbortSignal, "timeout", (ms) => (ms === 30_000 ? deadline.signal : real(ms)));
  const late = refused(s, server.url, /did not answer in full within 30s/);
  await until(() => server.seen.length === 1);
  deadline.abort();
  await late;
  clock.mock.restore();
  const stopped = refused(s, server.url, /abort/i);
  await until(() => server.seen.length === 2);
  await s.session.abort();
  await stopped;
});

test("a host that is not admitted gets no request, directly or by a redirect", async (t) => {
  const closed = await site(t, {});
  const urls = {
    [closed.url]: /is a loopback address.*allowHosts/,
    [`http://0x7f.1:${closed.port}`]: /is a loopback address/,
    [`http://localhost:${closed.port}`]: /local name/,
    [`http://other.test:${closed.port}`]: /resolves to a loopback address/,
    [`http://me:pw@docs.test:${closed.port}`]: /password is refused/,
  };
  const web = await site(t, Object.fromEntries(Object.keys(urls).map((url, at) => [`/${at}`, to(url)])));
  const s = await openWeb(t);
  for (const [at, [url, pattern]] of Object.entries(urls).entries()) {
    await refused(s, url, pattern);
    await refused(s, web.at(`/${at}`), new RegExp(`After a redirect.*${pattern.source}`));
  }
  assert.equal(closed.seen.length, 0);
});

test("a project cannot admit a host", async (t) => {
  localNames(t);
  const web = await site(t, {});
  const changed = { ".pi/settings.json": JSON.stringify({ drydock: { web: { allowHosts: ["127.0.0.1"] } } }) };
  await refused(await openSession(t, { features: ["web"], changed }), web.url, /loopback/);
});

test("proxy variables are honoured, and the address rule holds with them", async (t) => {
  const [web, via] = [await site(t, { "/": ["direct", as("text/plain")] }), await proxy(t)];
  const s = await openWeb(t, { env: { HTTP_PROXY: via.url, https_proxy: via.url } });
  assert.equal(inside(await s.tool("fetch_url", { url: "http://unknown.test/a" })), "from the proxy");
  await refused(s, "https://unknown.test/", /Proxy response \(403\)/);
  await refused(s, `http://other.test:${web.port}/`, /loopback/);
  process.env.NO_PROXY = "docs.test";
  assert.equal(inside(await s.tool("fetch_url", { url: web.at("/") })), "direct");
  assert.deepEqual([...new Set(via.seen)], ["http://unknown.test/a", "CONNECT unknown.test:443"]);
});

test("/deep-research searches and reads in its lanes, and the strict sandbox stops both tools everywhere", async (t) => {
  const web = await site(t, { "/": ["The moon does it.", as("text/plain")] });
  const searches = await searchService(t, () => [{ results: [{ title: "Tides", url: web.at("/") }] }]);
  const script = ({ tools, turn, first, last }) => {
    if (tools.includes("submit")) return call("submit", { value: ["why"] });
    if (!tools.includes("fetch_url")) return first;
    return [call("web_search", { query: "tides" }), call("fetch_url", { url: web.at("/") }), last][turn];
  };
  const s = await openWeb(t, { features: ["web", "workflow", "sandbox"], script });
  assert.match(await s.command("/deep-research tides"), /4 lanes, 4 done.*The moon does it/s);
  await s.command("/sandbox strict");
  assert.match(await s.command("/deep-research tides"), /strict sandbox allows no network/);
  await refused(s, web.at("/"), /strict sandbox/);
  assert.deepEqual([searches.length, web.seen.length], [2, 2]);
});

test("the real pi finds the tools, searches through a proxy and converts a page", async (t) => {
  const web = await site(t, { "/": ["<main><h2>Tides</h2></main>"] });
  const engine = await serve(t, (_, response) => response.end(JSON.stringify({ results: [{ url: web.url }] })));
  const { port } = new URL(engine.url);
  const via = await proxy(t, port);
  const world = await makeWorld(t, {
    settings: { drydock: { web: { allowHosts: ["127.0.0.1"] } } },
    script: ({ turn, last }) =>
      [
        call("tool_search", { query: "web_search fetch_url" }),
        call("web_search", { query: "tides" }),
        call("fetch_url", { url: /http:\S+/.exec(last)?.[0] }),
        last,
      ][turn],
  });
  const model = new URL(JSON.parse(world.read("../.pi/agent/models.json")).providers.scripted.baseUrl).host;
  Object.assign(world.env, {
    SEARXNG_URL: engine.url,
    HTTP_PROXY: via.url,
    NO_PROXY: `${model},127.0.0.1:${web.port}`,
  });
  assert.match((await printPi(world, "go")).stdout, /<web_page>\n## Tides\n/);
  assert.deepEqual(via.seen, [`CONNECT 127.0.0.1:${port}`]);
});

test("in a narrow terminal one long line of JSON takes a few rows", async (t) => {
  const web = await site(t, { "/": [JSON.stringify(Array(4000).fill("tide")), as("application/json")] });
  const world = await makeWorld(t, {
    settings: { drydock: { tools: "eager", web: { allowHosts: ["127.0.0.1"] } } },
    script: ({ turn }) => (turn === 0 ? call("fetch_url", { url: web.url }) : "Finished"),
  });
  const pi = await terminalPi(world, { columns: 40 });
  pi.enter("go");
  assert.doesNotMatch(await pi.sees(/fetch_url.*- tide.*to expand.*Finished/s), /web_page|git_status/);
});
