import assert from "node:assert/strict";
import { test } from "node:test";
import { githubWorld } from "../../../test/support/github.ts";
import { openSession } from "../../../test/support/session.ts";
import { until } from "../../../test/support/world.ts";
import { apiPath, get, list, openGitHub, send } from "./api.ts";
import { ghError } from "./faults.ts";
import { runGh } from "./gh.ts";
import { headLabel, pullsFrom } from "./pulls.ts";

async function open(t, gh = "debian") {
  const pi = await openSession(t, { world: await githubWorld(t, { gh }), features: [] });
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

for (const version of ["debian", "current"]) {
  test(`${version} gh: users' text stays text in a path and in a body, and a 422 gives its reasons`, async (t) => {
    const { gh, github } = await open(t, version);
    const names = ["repo-cleanup", "branch/x", "owner", "{branch}", "a#1&b=%2F+c", "@package.json", "-F", "007"];
    for (const head of names) await send(gh, "POST", "pulls", { title: head, head, base: "main" });
    for (const name of names) {
      const found = await pullsFrom(gh, await headLabel(gh, "origin", name), "open");
      assert.deepEqual(
        found.map(({ title }) => title),
        [name],
      );
    }
    assert.equal((await get(gh, "branches/a:repo{branch}")).name, "a:repo{branch}");
    assert.equal((await get(gh, apiPath`branches/${"a?b#c"}`)).name, "a?b#c");
    assert.equal(await headLabel(gh, "no-such-remote", "x"), "o:x");

    const again = send(gh, "POST", "pulls", { title: "t", head: "owner", base: "main" });
    await assert.rejects(again, { fault: "refused", message: /A pull request already exists for o:owner/ });
    await assert.rejects(send(gh, "POST", "pulls", { title: "t", head: "x" }), /PullRequest base missing_field/);
    github.faults.push({
      match: /./,
      status: 422,
      body: { message: "Unprocessable", errors: ["Line is not in the diff"] },
    });
    await assert.rejects(send(gh, "POST", "pulls/1/reviews", {}), /Line is not in the diff/);
  });
}
