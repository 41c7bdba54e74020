import assert from "node:assert/strict";
import { chmodSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { MASK } from "../../lib/base/secrets/found.ts";
import { callTool } from "../../lib/work/gate/permit.ts";
import { adf, jiraSession } from "../../test/support/jira.ts";
import { githubToken, leakedIn, stripeKey } from "../../test/support/secrets.ts";

for (const kind of ["cloud", "dc"]) {
  const text = kind === "cloud" ? adf : String;

  test(`${kind}: restricted cards and comments are marked, and ours is internal unless asked otherwise`, async (t) => {
    const visibility = { type: "role", value: "Staff" };
    const cards = {
      "APP-1": { summary: "Open", comments: [text("hi")] },
      "APP-2": { summary: "Desk", serviceDesk: true },
      "APP-3": { summary: "Breach", fields: { security: { name: "Board" } } },
      "APP-4": { summary: "Quiet", comments: [text("a"), text("b")], audiences: { 1: { visibility } } },
    };
    const pi = await jiraSession(t, { kind, cards });
    const get = (key) => callTool(pi.dock, "jira", { action: "get", key });
    const got = await Promise.all(Object.keys(cards).map(get));
    assert.deepEqual(
      got.map(({ data, text }) => [data.restricted, text.match(/^Restricted: (.*)/m)?.[1], /only its key/.test(text)]),
      [
        [undefined, undefined, false],
        [true, "service desk", true],
        [true, "security level Board", true],
        [true, "has restricted comments", true],
      ],
    );
    assert.match(got[3].text, /09:00:\na\n\nGrace, \S+ 09:01 \[restricted to role Staff\]:\nb/);
    assert.match((await pi.ask("search", { jql: "a = b" })).text, /Open \([^:]*\)\n.*restricted: service desk/);

    const desk = { key: "APP-2", body: "Fixed" };
    assert.match((await pi.ask("comment", desk)).text, /as an internal note/);
    assert.match((await pi.ask("comment", { ...desk, public: true })).text, /to the customer/);
    await pi.ask("transition", { ...desk, status: "In Review" });
    assert.deepEqual(
      Object.values(cards["APP-2"].audiences).map(({ internal }) => internal),
      [true, false, true],
    );
    assert.equal((await get("APP-2")).text.match(/\[internal\]:/g).length, 2);
    await pi.ask("comment", { key: "APP-1", body: "Fixed" });
    assert.deepEqual(Object.keys(pi.jira.requests.at(-1).body), ["body"]);
  });

  test(`${kind}: no secret is read from a card, saved, or written to Jira`, async (t) => {
    const secrets = ["blue*horse*77_x", stripeKey(1), githubToken(1)];
    const [known, key, token] = secrets;
    const attachments = [{ id: "1", filename: "run.log", mimeType: "text/plain", bytes: Buffer.from(`use ${token}`) }];
    const description = text(`${known} and ${"word ".repeat(21_000)}${key}`);
    const cards = { "APP-1": { summary: "Leak", fields: { description }, attachments } };
    const pi = await jiraSession(t, { kind, cards, env: { SHOP_PASSWORD: known } });
    chmodSync(pi.data("jira.json"), 0o644);
    const card = (await pi.ask("get", { key: "APP-1" })).text;
    assert.equal(statSync(pi.data("jira.json")).mode & 0o777, 0o600);
    const path = card.match(/its text is in (.*)/)[1];
    const saved = readFileSync(path, "utf8");
    assert.equal(saved.split(MASK).length, 4);
    assert.match((await pi.ask("comment", { key: "APP-1", body: `Try ${known}` })).text, /was sent as \[masked/);
    await pi.ask("create", { project: "APP", summary: key, body: token, fields: { "Acceptance Criteria": known } });
    assert.equal(cards["APP-2"].summary, MASK);
    assert.match((await pi.ask("search", { jql: `text ~ "${key}"` })).text, /Nothing was sent/);
    assert.deepEqual(leakedIn(card + saved + JSON.stringify(pi.jira.requests), [...secrets, "horse"]), []);
  });
}
