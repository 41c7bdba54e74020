import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../../test/support/server.ts";
import { request, retryAfterMs } from "./http.ts";

const ask = (url, more) => request({ service: "Shop", url, ...more });
const WRITE = { writes: true, init: { method: "POST", body: "x" } };

test("a read is tried again after a fault or a dropped connection, three times at most", async (t) => {
  const mending = await serve(t, (req, res, n) =>
    n === 1 ? req.socket.destroy() : res.writeHead(n === 2 ? 503 : 200).end("hi"),
  );
  assert.equal(String((await ask(mending.url)).body), "hi");
  const broken = await serve(t, (_req, res) => res.writeHead(502, { "retry-after": "0" }).end());
  assert.equal((await ask(broken.url)).status, 502);
  assert.deepEqual([mending.seen.length, broken.seen.length], [3, 3]);
});

test("a write that may have landed is sent once, and the error says so", async (t) => {
  for (const fault of [(req) => req.socket.destroy(), (_req, res) => res.writeHead(504).end(), () => {}]) {
    const server = await serve(t, fault);
    await assert.rejects(ask(server.url, { ...WRITE, seconds: 1 }), /may have been made/);
    assert.equal(server.seen.length, 1);
  }
});

test("a write that never left is not in doubt, and one that got a 429 is sent again", async (t) => {
  const busy = await serve(t, (_req, res, n) => res.writeHead(n === 1 ? 429 : 201, { "retry-after": "0" }).end());
  assert.equal((await ask(busy.url, WRITE)).status, 201);
  const gone = await serve(t, () => {});
  gone.close();
  await assert.rejects(ask(gone.url, WRITE), /ECONNREFUSED.*Check the address/);
});

test("a Retry-After beyond the deadline ends the retries at once", async (t) => {
  const server = await serve(t, (_req, res) => res.writeHead(429, { "retry-after": "3600" }).end());
  assert.equal(retryAfterMs((await ask(server.url)).headers), 3_600_000);
  assert.equal(server.seen.length, 1);
  assert.equal(retryAfterMs(new Headers({ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" })), 0);
  assert.equal(retryAfterMs(new Headers({ "retry-after": "soon" })), undefined);
});

test("a redirect is not followed, a large body is refused, and a cancel is no fault", async (t) => {
  const server = await serve(t, (_req, res) =>
    res.writeHead(302, { location: "/next" }).end(Buffer.alloc(2 ** 20 + 1)),
  );
  assert.equal((await ask(server.url)).status, 302);
  await assert.rejects(ask(server.url, { maxBytes: 2 ** 20 }), /limit of 1 MB/);
  await assert.rejects(ask(server.url, { signal: AbortSignal.abort(new Error("Esc")) }), { message: "Esc" });
  assert.equal(server.seen.length, 2);
});
