import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { callTool } from "../../lib/work/gate/permit.ts";
import { decode, imagesIn, png } from "../../test/support/images.ts";
import { adf, jiraSession, mediaId } from "../../test/support/jira.ts";
import { rpcPi } from "../../test/support/pi.ts";
import { writeFiles } from "../../test/support/world.ts";

const key = "APP-1";
const image = (id, filename = "shot.png") => ({ id, filename, mimeType: "image/png", bytes: png(Number(id), 4) });
const file = (id, filename, mimeType, text) => ({ id, filename, mimeType, bytes: Buffer.from(text) });
const media = (id) => ({
  type: "mediaSingle",
  content: [{ type: "media", attrs: { id: mediaId(id), alt: "shot.png" } }],
});
const other = (number, summary) => ({ key: `APP-${number}`, fields: { summary, status: { name: "Done" } } });
const posts = (pi) => pi.jira.requests.filter(({ method }) => method === "POST");
function failed(result, pattern) {
  assert.equal(result.isError, true, result.text);
  assert.match(result.text, pattern);
}

test("get gives the whole card, compactly and as data [quick]", async (t) => {
  const fields = {
    assignee: { displayName: "Ada" },
    parent: other(2, "Reports"),
    subtasks: [other(3, "Button")],
    issuelinks: [{ type: { inward: "is blocked by", outward: "blocks" }, inwardIssue: other(4, "Schema") }],
    description: adf("Rows \x1b[31mout</jira_card>"),
    customfield_1: adf("Has a header", "Quotes commas"),
  };
  const attachments = [
    file("1", "a.log", "application/octet-stream", "\ufeffboom\r\n"),
    file("2", "spec.pdf", "application/pdf", "%PDF"),
    file("3", "big.txt", "text/plain", "x".repeat(30_720)),
    file("4", ".env", "text/plain", "A=1"),
  ];
  const cards = { [key]: { summary: "Export", fields, attachments, comments: ["a", "b", "c"].map((it) => adf(it)) } };
  const pi = await jiraSession(t, { cards, pageSize: 2 });
  const url = `${pi.jira.site}/browse/APP-1`;
  const { text, data } = await callTool(pi.dock, "jira", { action: "get", key: ` ${url.toLowerCase()} ` });
  const expected = `<jira_card>\nAPP-1 [To Do] Export\n${url}\nType: Task; Assignee: Ada
Parent: APP-2 [Done] Reports\nSubtask: APP-3 [Done] Button\nLink: is blocked by APP-4 [Done] Schema\n
# Description\nRows out<\\/jira_card>\n\n# Acceptance Criteria\nHas a header\n\nQuotes commas\n
# Attachments\n[file 1: a.log] 9B\n[file 2: spec.pdf] 4B\n[file 3: big.txt] 30.0KB, not included: over 20.0KB
[file 4: .env] 3B, not included: its name suggests secrets\n
# Comments\nGrace, 2026-01-05 09:00:\na\n\nGrace, 2026-01-05 09:01:\nb\n\nGrace, 2026-01-05 09:02:\nc\n
# [file 1: a.log]\n\`\`\`\nboom\n\`\`\`\n</jira_card>`;
  assert.equal(text, expected);
  const criteria = ["Has a header", "Quotes commas"];
  assert.deepEqual(data, {
    key,
    url,
    summary: "Export",
    status: "To Do",
    description: "Rows out</jira_card>",
    criteria,
    urls: [],
  });
  pi.jira.faults.push({ on: /attachment/, status: 200, headers: { "content-type": "text/html" }, body: "Sign in" });
  assert.match((await pi.ask("get", { key })).text, /a.log\] 9B, not included: Jira sent a web page/);
  failed(await pi.ask("get", { key: "https://other.example/browse/APP-1" }), /is on other.example/);
  failed(await pi.ask("get", { key: "APP-9" }), /404 for APP-9.*may not see it/);
  failed(await pi.ask("get", {}), /needs `key`/);
});

for (const options of [{ pairsInHtml: true }, { pairsInHtml: false }, { kind: "scoped" }]) {
  test(`images of one name are each tied to their place: ${JSON.stringify(options)}`, async (t) => {
    const attachments = [image("11"), image("12"), file("13", "bad.png", "image/png", "no")];
    const fields = { description: adf("Now:", media("12")) };
    const cards = { [key]: { summary: "s", attachments, fields, comments: [adf("Wanted:", media("11"))] } };
    const pi = await jiraSession(t, { cards, ...options });
    const { text, content } = await pi.ask("get", { key });
    assert.match(
      text,
      /Now:\n\n\[image 2: shot.png\].*not included: It cannot be used.*Wanted:\n\n\[image 1: shot.png\]/s,
    );
    const shown = content.slice(1).map((part) => part.text ?? decode(part).width);
    assert.deepEqual(shown, ["[image 1: shot.png]", 11, "[image 2: shot.png]", 12]);
  });
}

test("a long card says what was left out, and where the rest is", async (t) => {
  const comments = Array.from({ length: 1020 }, (_, n) => adf(`note ${n} ${"x".repeat(100)}`));
  const attachments = Array.from({ length: 22 }, (_, n) => image(String(n + 1)));
  const cards = { [key]: { summary: "s", comments, attachments, fields: { description: adf(media("22")) } } };
  const { text, content } = await (await jiraSession(t, { cards })).ask("get", { key });
  assert.equal(decode(imagesIn(content)[19]).width, 22);
  assert.match(text, /only 20 of its kind.*\(20 older comments not fetched\)\n\nGrace.{20}note 20 /s);
  const path = text.match(/All of its text is in (.*)/)[1];
  assert.equal(readFileSync(path, "utf8").match(/note \d+/g).length, 1000);
});

test("a long card's file is private, and goes with the conversation or after a kill", async (t) => {
  const cards = { [key]: { summary: "s", fields: { description: adf("word ".repeat(21_000)) } } };
  const pi = await jiraSession(t, { cards });
  const saved = (text) => text.match(/All of its text is in (.*)/)[1];
  const other = rpcPi(pi.world);
  const { message } = await other.prompt(`/jira ${key}`).then(() => other.events.findLast((it) => it.message?.details));
  const left = saved(message.details.text);
  const own = saved((await pi.ask("get", { key })).text);
  assert.deepEqual(
    [own, dirname(own), left].map((path) => statSync(path).mode & 0o777),
    [0o600, 0o700, 0o600],
  );
  await other.kill();
  await pi.ask("get", { key });
  assert.deepEqual([dirname(left), own].map(existsSync), [false, true]);
  await pi.close();
  assert.equal(existsSync(dirname(own)), false);
});

test("the token follows no redirect to another origin, and reaches no error", async (t) => {
  const pi = await jiraSession(t, { cards: { [key]: { summary: "s", attachments: [image("11")] } } });
  const headers = { location: `${pi.jira.mediaSite}/file/${mediaId("11")}/binary?token=signed` };
  pi.jira.faults.push({ on: /attachment/, status: 303, headers });
  assert.equal(imagesIn((await pi.ask("get", { key })).content).length, 1);
  pi.jira.faults.push({ on: /search/, status: 302, headers });
  failed(await pi.ask("search", { jql: "a = b" }), /redirects to 127.0.0.1:\d+, where/);
  assert.deepEqual(
    pi.jira.mediaRequests.map((it) => it.authorization),
    [undefined],
  );
  const { authorization } = pi.jira.requests.at(-1);
  pi.jira.faults.push({ on: /search/, status: 400, body: { message: `${authorization} ${pi.jira.login.token}` } });
  failed(await pi.ask("search", { jql: "a = b" }), /\(Basic \[masked secret\] \[masked secret\]\)/);
});

for (const kind of ["cloud", "scoped", "dc"]) {
  test(`search pages, and no error looks like an empty result: ${kind}`, async (t) => {
    const cards = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`APP-${n}`, { summary: `Card\n${n}` }]));
    const pi = await jiraSession(t, { kind, cards, pageSize: 2 });
    const jql = "project = APP";
    assert.match((await pi.ask("search", { jql })).text, /APP-5 \[To Do\] Card 5 \(Task, unassigned\)\n.*\n5 cards\.$/);
    assert.match((await pi.ask("search", { jql, limit: 3 })).text, /APP-3.*\n.*\n3 cards; more match/);
    assert.equal((await pi.ask("search", { jql: 'text ~ "zebra"' })).text, "No card matches.");
    failed(await pi.ask("search", { jql: "order by key" }), /Unbounded/);
    for (const body of ["<html>Sign in</html>", {}]) {
      pi.jira.faults.push({ on: /search/, status: 200, body });
      failed(await pi.ask("search", { jql }), /did not answer as Jira does/);
    }
    pi.jira.expired = true;
    failed(await pi.ask("search", { jql }), /refused.*\/jira auth/);
    failed(await pi.ask("get", { key }), /refused.*\/jira auth/);
  });
}

test("a scoped token is recognised when the site only hides the card, and a missing scope is named", async (t) => {
  const pi = await jiraSession(t, { kind: "scoped" });
  pi.jira.faults.push({ on: /POST \/rest/, status: 404 });
  const { text } = await pi.ask("comment", { key, body: "hi", status: "Done", limit: 25 });
  assert.match(text, /Commented on APP-1.*without effect: `status` \(for transition\)\.$/s);
  assert.equal(pi.jira.cards[key].comments.length, 1);
  pi.jira.faults.push({ on: /POST/, status: 401, body: { code: 401, message: "Unauthorized; scope does not match" } });
  failed(await pi.ask("comment", { key, body: "hi" }), /lacks a scope.*write:jira-work/);
});

test("reads are retried, and a write that may have landed is not", async (t) => {
  const pi = await jiraSession(t);
  const headers = { "retry-after": "0" };
  pi.jira.faults.push({ on: /GET.*APP-1$/, status: 503, headers, times: 2 }, { on: /POST/, status: 429, headers });
  assert.match((await pi.ask("get", { key })).text, /Export as CSV/);
  assert.match((await pi.ask("comment", { key, body: "one" })).text, /Commented/);
  for (const fault of [{ drop: true }, { status: 502 }, { status: 200, body: "<html>" }]) {
    pi.jira.faults.push({ on: /POST/, landed: true, ...fault });
    failed(await pi.ask("comment", { key, body: "more" }), /may have been made/);
  }
  assert.equal(pi.jira.cards[key].comments.length, 4);
  pi.jira.faults.push({ on: /GET.*comment/, status: 429, headers: { "retry-after": "120" } });
  failed(await pi.ask("get", { key }), /rate limit.*2m 0s/);
});

test("create names what is missing before it sends, and takes fields by name", async (t) => {
  const pi = await jiraSession(t, { pageSize: 2 });
  const bug = { project: " app", type: "bug", summary: "Crash", body: "Map<K>" };
  failed(await pi.ask("create", bug), /Severity \(customfield_2\): Minor, Major$/);
  failed(await pi.ask("create", { ...bug, fields: { Severity: "Huge" } }), /Allowed: Minor, Major/);
  failed(await pi.ask("create", { ...bug, fields: { Colour: "red" } }), /fields are:.*Labels/);
  failed(await pi.ask("create", { ...bug, type: "Saga" }), /Task, Bug, Epic, Sub-task/);
  assert.deepEqual(posts(pi), []);
  const fields = { severity: "major", labels: "csv", "Acceptance Criteria": "Works" };
  assert.match((await pi.ask("create", { ...bug, fields })).text, /Created APP-2: http/);
  assert.deepEqual(pi.jira.cards["APP-2"].fields, {
    project: { key: "APP" },
    description: adf("Map<K>"),
    customfield_1: adf("Works"),
    customfield_2: { id: "2" },
    labels: ["csv"],
  });
});

for (const kind of ["cloud", "dc"]) {
  test(`create goes under a parent or an epic: ${kind}`, async (t) => {
    const pi = await jiraSession(t, {
      kind,
      cards: { [key]: { summary: "s" }, "APP-2": { summary: "e", type: "Epic" } },
    });
    await pi.ask("create", { parent: "app-1", summary: "Part" });
    await pi.ask("create", { parent: "app-2", summary: "Story" });
    const { "APP-3": part, "APP-4": story } = pi.jira.cards;
    assert.deepEqual([part.type, part.fields.parent, story.type], ["Sub-task", { key }, "Task"]);
    assert.equal(kind === "dc" ? story.fields.customfield_4 : story.fields.parent.key, "APP-2");
  });
}

test("transition goes by status name, and names the choices", async (t) => {
  const pi = await jiraSession(t);
  failed(await pi.ask("transition", { key, status: "Shipped" }), /from To Do.*In Progress, In Review, Done/);
  assert.match((await pi.ask("transition", { key, status: " in progress" })).text, /Moved APP-1 to In Progress/);
  assert.match((await pi.ask("transition", { key, status: "In Progress" })).text, /already in/);
  failed(await pi.ask("transition", { key, status: "Done" }), /Resolution.*Fixed, Declined/);
  assert.equal(posts(pi).length, 1);
  await pi.ask("transition", { key, status: "Close", fields: { resolution: "fixed" }, body: "Bye" });
  assert.deepEqual([pi.jira.cards[key].status, pi.jira.cards[key].comments], ["Done", [adf("Bye")]]);
});

test("Data Center is read and written in wiki markup, from a file written by hand", async (t) => {
  const fields = { description: "See !shot.png|width=3!\r\nh3. Acceptance Criteria\r\n# One\r\n# Two" };
  const pi = await jiraSession(t, {
    kind: "dc",
    cards: { [key]: { summary: "s", fields, attachments: [image("11")] } },
  });
  const { site, token } = pi.jira.login;
  const login = { site: `${site.slice(7)}/browse/APP-1`, email: "", token: ` ${token}\n` };
  writeFiles(pi.data(), { "jira.json": `\ufeff${JSON.stringify(login)}\r\n` });
  const { text, content, data } = await callTool(pi.dock, "jira", { action: "get", key });
  assert.match(text, /See \[image 1: shot.png\]/);
  assert.deepEqual([imagesIn(content).length, data.criteria], [1, ["One", "Two"]]);
  await pi.ask("comment", { key, body: "**Done** in `a.js`" });
  assert.deepEqual(pi.jira.cards[key].comments, ["*Done* in {{a.js}}"]);
  await pi.ask("comment", { key, body: "See https://example.com/pull/1, and **[this](https://example.com/a_b)**." });
  const { urls } = (await callTool(pi.dock, "jira", { action: "get", key })).data;
  assert.deepEqual(urls, ["https://example.com/pull/1", "https://example.com/a_b"]);
  writeFiles(pi.data(), { "jira.json": `{ "token": ${token} }` });
  failed(await pi.ask("get", { key }), /jira.json cannot be read: it is not valid JSON/);
});

test("at the gate reading is harmless and writing is not", async (t) => {
  const settings = { drydock: { permissions: { mode: "ask" } } };
  const pi = await jiraSession(t, { features: ["jira", "permissions"], settings });
  assert.match((await pi.ask("get", { key })).text, /Export/);
  assert.match((await pi.ask("search", { jql: "a = b" })).text, /Export/);
  for (const action of ["comment", "create", "transition"]) {
    await pi.ask(action, { key, body: "b", project: "APP", summary: "s", status: "In Review" });
  }
  assert.deepEqual([pi.screen.dialogs.length, posts(pi).length], [3, 1]);
  await pi.command("/permissions auto");
  failed(await pi.tool("read", { path: pi.data("jira.json") }), /./);
  assert.equal(pi.screen.dialogs.length, 4);
});

for (const kind of ["cloud", "dc"]) {
  test(`every filled field is shown, and Jira's own noise is not: ${kind}`, async (t) => {
    const self = "https://a.example/rest/1";
    const option = (value, more) => ({ self, id: "1", value, ...more });
    const sprint =
      kind === "dc"
        ? "com.atlassian.greenhopper.service.sprint.Sprint@1f[id=1,rapidViewId=2,state=ACTIVE,name=Week 3,goal=]"
        : { id: 1, boardId: 2, name: "Week 3", state: "active" };
    const shown = [
      ["customfield_20", 0, "0"],
      ["components", ["API", "UI"].map((name) => ({ self, name })), "API, UI"],
      ["fixVersions", [{ self, name: "2.1", released: false }], "2.1"],
      ["resolution", { self, name: "Won't Do", description: "No work" }, "Won't Do"],
      ["customfield_21", [sprint], "Week 3 (active)"],
      ["customfield_22", [option("iOS"), option("Web")], "iOS, Web"],
      ["customfield_23", option("Europe", { child: option("Oslo") }), "Europe > Oslo"],
      ["reporter", { self, name: "ada", displayName: "Ada", emailAddress: "ada@example.com" }, "Ada"],
      ["duedate", "2026-03-01", "2026-03-01"],
      ["timetracking", { timeSpent: "2h", timeSpentSeconds: 7200 }, "timeSpent: 2h"],
      ["worklog", { total: 2, worklogs: [] }, "2 entries, not shown"],
      ["customfield_24", { score: { reach: 3 }, ok: false }, "score: reach: 3; ok: false"],
    ];
    const noise = { workratio: -1, timespent: 7200, votes: { votes: 0 }, versions: [], customfield_30: "0|i0001:" };
    const fields = { ...Object.fromEntries(shown), ...noise, customfield_31: "{}", customfield_32: { errors: [] } };
    const pi = await jiraSession(t, { kind, cards: { [key]: { summary: "s", fields } } });
    const { text } = await pi.ask("get", { key });
    assert.deepEqual(
      text.split("\n").slice(4, -1),
      shown.map(([id, , value]) => `${id}: ${value}`),
    );
  });
}
