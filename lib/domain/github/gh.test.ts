import assert from "node:assert/strict";
import { test } from "node:test";
import { githubWorld } from "../../../test/support/github.ts";
import { openSession } from "../../../test/support/session.ts";
import { until } from "../../../test/support/world.ts";
import { list, openGitHub } from "./api.ts";
import { ghError } from "./faults.ts";
import { runGh } from "./gh.ts";

async function open(t) {
  const pi = await openSession(t, { world: await githubWorld(t, { gh: "debian" }), features: [] });
  return { gh: await openGitHub(pi.dock, pi.cwd), github: pi.github };
}

const args = ["api", "repos/o/r/x"];

test("a silent GitHub meets the deadline or a cancel, and a silent write stays unconfirmed", async (t) => {
  const { gh, github } = await open(t);
  github.faults.push({ match: /./, end: "silent" });
  const stop = new AbortController();
  const cancelled = assert.rejects(runGh({ ...gh, signal: stop.signal }, { args }), /enough/);
  await until(() => github.requests.length > 0);
  stop.abort(new Error("enough"));
  await cancelled;
  await assert.rejects(runGh(gh, { args, seconds: 0.2 }), { fault: "unreachable", message: /no answer within/ });
  await assert.rejects(runGh(gh, { args, seconds: 0.2, writes: true }), {
    fault: "unconfirmed",
    detail: /no answer within/,
  });
});

test("too much output and an endless list are refused, not cut", async (t) => {
  const { gh, github } = await open(t);
  github.faults.push({ match: /./, body: [1, 2, 3], headers: { link: '<https://api.github.com/>; rel="next"' } });
  await assert.rejects(runGh(gh, { args, maxBytes: 4 }), /more than the limit of 4B/);
  await assert.rejects(list(gh, "x"), /limit of 3,000 entries/);
});

test("an error does not repeat a download's signature", () => {
  assert.match(ghError("unreachable", 'Get "https://logs.invalid/1?sig=abc": EOF').message, /invalid\/1": EOF/);
});
