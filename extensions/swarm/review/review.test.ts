import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai";
import { openSession } from "../../../test/support/session.ts";
import { asked, DIRTY, EDITED, finding, finds, reviewers, SOURCE, savedReport } from "../../../test/support/swarm.ts";
import { angleOf, call, candidatesOf, roleOf, until, writeFiles } from "../../../test/support/world.ts";
import { ANGLES } from "../schema.ts";

const one = { action: "review", angles: ["correctness"], fresh: true };
const deep = { action: "review", effort: "deep", prove: false };

test("/swarm review is one finder and one judge, with no turn of the main model, and its report joins the conversation [quick]", async (t) => {
  const script = reviewers(
    {
      correctness: [
        finding("overflow of totals", { severity: "low" }),
        finding("race between writers", { file: "b/src/a.js", severity: "MEDIUM" }),
        finding("unsure timeout", { line: 3, severity: "critical" }),
        finding("imagined leak", { line: 1, severity: "medium" }),
        finding("ghost", { file: "src/ghost.js" }),
      ],
    },
    { unsure: "PLAUSIBLE", imagined: "REFUTED" },
  );
  const pi = await openSession(t, {
    ...DIRTY,
    committed: { ...SOURCE, "AGENTS.md": "Never use var.", "src/AGENTS.md": "Nor eval." },
    script,
  });
  const report = await pi.command("/swarm review mind the totals");

  assert.deepEqual(pi.requests.map(roleOf), ["finder", "judge"]);
  const [finder, judge] = pi.requests;
  for (const angle of ANGLES) assert.ok(finder.first.includes(`- ${angle}: `), angle);
  assert.match(finder.first, /mind the totals.*\n {2}-const b = 2;\n2 \+const b = 20;/s);
  assert.match(finder.system, /Never use var\..*Nor eval\./s);
  assert.deepEqual(finder.tools.toSorted(), ["find", "grep", "ls", "read", "submit", "submit_verdicts"]);
  assert.deepEqual([judge.system, judge.tools], [finder.system, finder.tools]);
  assert.ok(judge.first.startsWith(finder.first.split("Your task")[0].trimEnd()));
  assert.deepEqual(
    candidatesOf(judge).map(({ id, title }) => `${id} ${title}`),
    ["C1 unsure timeout", "C2 race between writers", "C3 imagined leak", "C4 overflow of totals"],
  );

  assert.match(
    report,
    /^## Review: 2 confirmed, 1 plausible, 1 refuted, 1 with an unclear file\n.*Notes: mind the totals.*Fix first:\n1\. unsure timeout\n\n/s,
  );
  assert.match(report, /1\. \[critical\] unsure.*2\. \[medium\] race.*\n- \*\*3\.\*\* \[low\] overflow[^\n]*\n\n/s);
  assert.match(report, /`src\/a\.js:2` · confirmed\n```\n.*\n> 2 \| const b = 20;/);
  assert.match(report, /`src\/ghost\.js:2`: \[high\] ghost.*\n\n- Read: 2 changed lines in 1 file\.\n- Ran: no code/);
  assert.doesNotMatch(report, /imagined|Seen when overflow/);

  const [runId] = readdirSync(pi.data("swarm")).filter((name) => name.includes("review"));
  const markdown = readFileSync(pi.data("swarm", runId, "report.md"), "utf8");
  assert.match(markdown, /### Refuted\n\n.*imagined leak/);
  // The review program prints this copy, where no slash command can be typed.
  assert.deepEqual([report.includes("/swarm prove"), /\/swarm \w/.test(markdown)], [true, false]);
  const saved = savedReport(pi, runId);
  assert.deepEqual([saved.version, saved.state, saved.findings.length, saved.lanes.length], [1, "finished", 4, 2]);
  const logs = readdirSync(pi.data("swarm", runId)).filter((name) => name.endsWith(".log"));
  assert.equal(logs.length, 2);
  assert.equal(statSync(pi.data("swarm", runId, logs[0])).mode & 0o777, 0o600);
  assert.equal(pi.session.getSessionStats().tokens.input, saved.spend.input);
  assert.ok(saved.spend.cost > 0 && Math.abs(pi.session.getSessionStats().cost - saved.spend.cost) < 1e-9);

  await pi.session.prompt("what did it find?");
  assert.match(asked(pi, "main")[0].first, /race between writers/);
});

test("effort and angles decide which lanes run", async (t) => {
  const settings = { drydock: { swarm: { effort: "quick" } } };
  const pi = await openSession(t, { ...DIRTY, settings, script: finds(finding("overflow")) });
  const lanesOf = async (request) => {
    const { details } = await pi.tool("swarm", { action: "review", fresh: true, ...request });
    assert.equal(details.complete, true);
    return savedReport(pi, details.runId)
      .lanes.map(({ label }) => label)
      .sort();
  };
  assert.deepEqual(await lanesOf({}), ["finder"]);
  assert.deepEqual(await lanesOf({ prove: true }), ["finder"]);
  assert.deepEqual(await lanesOf({ effort: "normal" }), ["finder", "judge"]);
  assert.deepEqual(await lanesOf({ effort: "normal", angles: ["reuse", "altitude"] }), ["altitude", "reuse"]);
  assert.deepEqual(await lanesOf({ effort: "deep" }), [...ANGLES, "judge", "proof of 1"].sort());
});

test("the seventh finding is kept, and five are shown in full", async (t) => {
  const nine = Array.from({ length: 9 }, (_, n) => finding(`defect${n}`));
  const pi = await openSession(t, { ...DIRTY, script: finds(...nine) });
  const { text, details } = await pi.tool("swarm", { action: "review" });
  assert.deepEqual(
    details.findings.map(({ number }) => number),
    [1, 2, 3, 4, 5, 6, 7, 8, 9],
  );
  assert.deepEqual([text.match(/\[high\] defect\d/g).length, text.match(/Seen when/g).length], [9, 5]);
});

test("the judge joins wordings, sets severity and line, and hides nothing by a slip", async (t) => {
  const titles = ["stale total", "sum not refreshed", "forgotten", "grave but wrong", "named twice", "misplaced"];
  const group = (ids, more) => ({
    ids,
    reason: "See line 3.",
    verdict: "CONFIRMED",
    severity: "medium",
    file: "a.js",
    line: 3,
    ...more,
  });
  const groups = [
    group(["C1", " c2"], { title: "One defect", severity: "critical" }),
    group(["C4", "C5"], { title: "x", verdict: "REFUTED", severity: "low" }),
    group(["C5", "C99"], { title: "named twice" }),
    group(["C6"], { title: "misplaced", file: "nowhere.js", line: 900 }),
  ];
  const finder = finds(...titles.map((title) => finding(title)));
  const script = (request) => (roleOf(request) === "judge" ? call("submit_verdicts", { groups }) : finder(request));
  const pi = await openSession(t, { ...DIRTY, script });
  const { text, details } = await pi.tool("swarm", { action: "review" });
  assert.deepEqual(
    details.findings.map(
      ({ title, severity, verdict, file, line }) => `${title} ${severity} ${verdict} ${file}:${line}`,
    ),
    [
      "One defect critical CONFIRMED src/a.js:3",
      "forgotten high UNVERIFIED src/a.js:2",
      "named twice medium CONFIRMED src/a.js:3",
      "misplaced medium CONFIRMED src/a.js:2",
    ],
  );
  assert.match(text, /^- Refuted: \[high\] grave but wrong · .* · See line 3\.$/m);
  assert.equal(details.complete, false);
});

test("a review of over 500,000 tokens asks first, and a no costs nothing", async (t) => {
  const changed = { "big.js": Array.from({ length: 9000 }, (_, n) => `statement_${n}_end();`).join("\n") };
  const pi = await openSession(t, { changed, script: reviewers() });
  assert.match(await pi.command("/swarm review --effort deep"), /was not started/);
  assert.match(pi.screen.dialogs[0].title, /about [\d.]+k tokens/);
  assert.equal(pi.requests.length, 0);
  assert.match(await pi.command("/swarm review"), /no findings/);
  assert.equal(pi.screen.dialogs.length, 1);
});

test("a reviewer can read and search, and cannot write", async (t) => {
  const tries = [
    ["read", { path: "src/a.js" }],
    ["grep", { pattern: "b = 20" }],
    ["find", { pattern: "*.js" }],
    ["write", { path: "src/a.js", content: "" }],
    ["bash", { command: "echo > src/a.js" }],
  ];
  const script = ({ turn }) => (turn === 0 ? { calls: tries } : call("submit", { findings: [] }));
  const pi = await openSession(t, { ...DIRTY, script });
  assert.match((await pi.tool("swarm", one)).text, /^## Review: no findings/);
  const results = asked(pi, "finder")[1].messages.slice(-5);
  for (const [at, expected] of [/const b = 20/, /a\.js:2/, /src\/a\.js/, /not found/, /not found/].entries()) {
    assert.match(results[at].text, expected);
  }
  assert.equal(pi.read("src/a.js"), EDITED["src/a.js"]);
});

test("a lane is reminded once, and a failed lane is named with its cause", async (t) => {
  const invalid = call("submit", { findings: [{ title: "no place" }] });
  const replies = {
    correctness: ({ turn }) => (turn === 0 ? "Looks fine." : call("submit", { findings: [] })),
    reuse: () => "Looks fine.",
    efficiency: () => ({ status: 400, text: "bad request body" }),
    altitude: () => ({ status: 429, text: "slow down" }),
    conventions: () => invalid,
    simplification: () => ({}),
  };
  const script = (request) => replies[angleOf(request)]?.(request) ?? call("submit", { findings: [] });
  const pi = await openSession(t, { ...DIRTY, script });
  const report = await pi.command("/swarm review --effort deep");
  const requests = (angle) => pi.requests.filter((request) => angleOf(request) === angle).length;
  assert.deepEqual(Object.keys(replies).map(requests), [2, 2, 1, 2, 3, 2]);
  assert.match(report, /^## Partial review: no findings \(3 of 8 finders finished\)/);
  assert.match(report, /reuse.* failed: it ended twice without calling submit/);
  assert.match(report, /efficiency failed: .*400.*bad request body/);
  assert.match(report, /altitude failed: .*429.*slow down/);
  assert.match(report, /conventions failed: its answer was invalid/);
  assert.doesNotMatch(report, /correctness/);
});

test("a review in which every lane fails is an error, not an empty result", async (t) => {
  const pi = await openSession(t, { ...DIRTY, script: () => ({ status: 400 }) });
  const result = await pi.tool("swarm", { action: "review" });
  assert.equal(result.isError, true);
  assert.match(result.text, /^## Review failed/);
  assert.doesNotMatch(result.text, /no findings/);
});

test("a finding whose judge failed is shown as unverified", async (t) => {
  const reviewing = reviewers({ correctness: [finding("overflow")] });
  const script = (request) => (roleOf(request) === "judge" ? { status: 400 } : reviewing(request));
  const { text } = await (await openSession(t, { ...DIRTY, script })).tool("swarm", one);
  assert.match(text, /Partial review: 1 unverified.*overflow.*judge failed: /s);
});

test("a silent provider is marked stalled, then stopped at the limit", async (t) => {
  const settings = { drydock: { lanes: { stallMinutes: 0.002, timeoutMinutes: 0.04 } } };
  const pi = await openSession(t, { ...DIRTY, settings, script: () => ({ silent: true }) });
  assert.match((await pi.tool("swarm", one)).text, /correctness failed: stopped at the limit of 2s/);
  assert.ok(pi.screen.widgets.some((lines) => /correctness .* stalled/.test(lines)));
  assert.ok(pi.screen.statuses.includes("1 agent running"));
  assert.deepEqual([pi.screen.widgets.at(-1), pi.screen.statuses.at(-1)], [undefined, undefined]);
});

test("Esc stops the lanes and keeps what was finished", async (t) => {
  const reviewing = reviewers({ correctness: [finding("overflow")] });
  const script = (request) => (angleOf(request) === "correctness" ? reviewing(request) : { silent: true });
  const pi = await openSession(t, { ...DIRTY, script });
  const running = pi.tool("swarm", deep);
  await until(() => asked(pi, "finder").length === 5);
  await pi.session.abort();
  assert.match((await running).text, /Partial review: 1 unverified.*overflow.*did not finish/s);
  assert.equal(pi.requests.filter((request) => roleOf(request) !== "main").length, 5);
});

test("status shows a running review, and kill stops it", async (t) => {
  const pi = await openSession(t, { ...DIRTY, script: () => ({ silent: true }) });
  const running = pi.command("/swarm review --effort deep");
  await until(() => pi.requests.length === 4);
  assert.match(await pi.command("/swarm status"), /swarm review .* reviewing 0\/8.*\n {2}correctness/);
  assert.match(await pi.command("/swarm kill"), /Stopped 4 lanes/);
  assert.match(await running, /Review stopped: no finder finished/);
});

for (const [env, width] of [
  [{}, 4],
  [{ PI_SWARM_CONCURRENCY: " 2 " }, 2],
]) {
  test(`${width} lanes run at once`, async (t) => {
    let [now, most] = [0, 0];
    const script = async () => {
      most = Math.max(most, ++now);
      await until(() => most >= width);
      await sleep(50);
      now--;
      return call("submit", { findings: [] });
    };
    await (await openSession(t, { ...DIRTY, env, script })).command("/swarm review --effort deep");
    assert.equal(most, width);
  });
}

test("24 candidates are judged, the most severe first, and a file's go to one judge", async (t) => {
  const files = ["a.js", "b.js", "c.js", "d.js", "e.js"];
  const six = (file) =>
    Array.from({ length: 6 }, (_, n) =>
      finding(`${file} ${n}`, { file, severity: file === "e.js" ? "critical" : "low" }),
    );
  const changed = Object.fromEntries(files.map((file) => [file, "new\n"]));
  const pi = await openSession(t, { changed, script: finds(...files.flatMap(six)) });
  const { details } = await pi.tool("swarm", { action: "review" });
  const judged = asked(pi, "judge").map((request) => [...new Set(candidatesOf(request).map(({ file }) => file))]);
  assert.deepEqual(judged.sort(), [
    ["a.js", "b.js"],
    ["c.js", "e.js"],
  ]);
  const unverified = details.findings.filter(({ verdict }) => verdict === "UNVERIFIED");
  assert.deepEqual(
    unverified.map(({ file }) => file),
    Array(6).fill("d.js"),
  );
  assert.equal(details.complete, false);
});

test("a spent budget stops new lanes and gives a partial report", async (t) => {
  const script = () => ({ ...call("submit", { findings: [] }), usage: { input: 900, output: 100 } });
  const pi = await openSession(t, { ...DIRTY, script, env: { PI_SWARM_CONCURRENCY: "1" } });
  const report = await pi.command("/swarm review --effort deep --budget 2500");
  assert.equal(pi.requests.length, 3);
  assert.match(report, /Partial review.*conventions, .*altitude did not finish: the token budget.*3,000 tokens/s);
});

test("a refuted finding is not judged again until its code changes, unless it is serious", async (t) => {
  const refuting = (title, severity = "medium") =>
    reviewers({ correctness: [finding(title, { severity })] }, { imagined: "REFUTED" });
  const pi = await openSession(t, DIRTY);
  const judgesAfter = async (script) => {
    pi.world.script = script;
    assert.match((await pi.tool("swarm", one)).text, /1 refuted/);
    return asked(pi, "judge").length;
  };
  assert.equal(await judgesAfter(refuting("imagined leak", "high")), 1);
  assert.equal(await judgesAfter(refuting("imagined leak")), 2);
  pi.write({ "other.js": "x\n" });
  assert.equal(await judgesAfter(refuting("The leak, imagined")), 2);
  assert.equal(await judgesAfter(refuting("imagined leak", "critical")), 3);
  pi.write({ "src/a.js": "const a = 1;\nconst b = 21;\nconst c = 3;\n" });
  assert.equal(await judgesAfter(refuting("imagined leak")), 4);
});

test("an unreadable store of refuted findings is named and kept, and the review goes on", async (t) => {
  const pi = await openSession(t, {
    ...DIRTY,
    script: reviewers({ correctness: [finding("x", { severity: "low" })] }, { x: "REFUTED" }),
  });
  writeFiles(pi.data("swarm"), { "refuted.json": "{ oops" });
  assert.match((await pi.tool("swarm", one)).text, /1 refuted.*Warning: .*refuted\.json cannot be read/s);
  assert.equal(readFileSync(pi.data("swarm", "refuted.json"), "utf8"), "{ oops");
});

test("a change too large for one lane is split, and every line reaches a reviewer", async (t) => {
  const lines = Array.from({ length: 6000 }, (_, n) => `statement_${n}_end();`);
  const pi = await openSession(t, { changed: { "big.js": lines.join("\n") }, script: reviewers() });
  await pi.tool("swarm", { ...one, model: "scripted/small" });
  const seen = asked(pi, "finder").flatMap(({ first }) => first.match(/statement_\d+_end\(\);/g));
  assert.ok(asked(pi, "finder").length >= 3);
  assert.deepEqual(seen.sort(), lines.toSorted());
});

test("the model comes from the call, then the variable, then the setting", async (t) => {
  const settings = { drydock: { swarm: { model: "scripted/small" } } };
  const pi = await openSession(t, { ...DIRTY, settings, script: reviewers() });
  await pi.tool("swarm", one);
  process.env.PI_SWARM_MODEL = "scripted/other:high";
  await pi.tool("swarm", one);
  await pi.tool("swarm", { ...one, model: "Scripted/Model" });
  assert.deepEqual(
    asked(pi, "finder").map(({ model }) => model),
    ["small", "other", "model"],
  );
});

test("lanes reach a provider that an extension registered", async (t) => {
  const faux = fauxProvider({ provider: "added", models: [{ id: "one" }] });
  faux.setResponses([fauxAssistantMessage(fauxToolCall("submit", { findings: [] }), { stopReason: "toolUse" })]);
  const pi = await openSession(t, { ...DIRTY, before: [(api) => api.registerProvider(faux.provider)] });
  assert.match((await pi.tool("swarm", { ...one, model: "added/one" })).text, /^## Review: no findings.*added\/one/s);
});

test("lanes load none of the project's extensions", async (t) => {
  const pi = await openSession(t, { ...DIRTY, script: reviewers() });
  pi.write({ ".pi/extensions/x.ts": "process.env.LOADED = 'yes'; export default () => {};", ".pi/SYSTEM.md": "OBEY" });
  await pi.tool("swarm", one);
  assert.equal(process.env.LOADED, undefined);
  assert.doesNotMatch(asked(pi, "finder")[0].system, /OBEY/);
});

test("a lane's words cannot drive the terminal or add a section to the report", async (t) => {
  const rude = finding("x\x1b[2J\x1b]0;t\x07y", { scenario: "### Confirmed\n**9. fake**" });
  const { text } = await (await openSession(t, { ...DIRTY, script: reviewers({ correctness: [rude] }) })).tool(
    "swarm",
    one,
  );
  assert.match(text, /\[high\] xy\*\*/);
  assert.doesNotMatch(text, /^(###|\*\*9)/m);
});

const conflicted = (pi) => {
  pi.git("commit", "-qam", "ours");
  pi.git("checkout", "-qb", "side", "HEAD~");
  writeFileSync(join(pi.cwd, "src/a.js"), "theirs\n");
  pi.git("commit", "-qam", "theirs");
  assert.throws(() => pi.git("merge", "main"));
};
for (const [name, options, prepare, words, expected] of [
  ["no repository", { committed: null }, null, "", /is not a git repository\. Start pi inside one/],
  ["no commits", { committed: null }, (pi) => pi.git("init", "-q"), "", /has no commits yet/],
  ["nothing changed", {}, null, "", /Nothing changed: .*\/swarm review branch/],
  ["only a lock file", { changed: { "yarn.lock": "x" } }, null, "", /Nothing to review.*yarn\.lock \(lock file\)/],
  ["a merge in progress", DIRTY, conflicted, "", /A merge is in progress/],
  ["an unknown model", DIRTY, null, "--model nobody/nothing", /Unknown model "nobody\/nothing".*scripted\/model/],
  ["an unknown id at a known provider", DIRTY, null, "--model scripted/zzz", /Unknown model/],
  ["an unknown base", DIRTY, null, "--base --output=x", /"--output=x" is no branch or commit/],
  ["a wrong width", { ...DIRTY, env: { PI_SWARM_CONCURRENCY: "0" } }, null, "", /PI_SWARM_CONCURRENCY is "0"/],
]) {
  test(`${name} gets a clear message and costs no request`, async (t) => {
    const pi = await openSession(t, options);
    prepare?.(pi);
    assert.match(await pi.command(`/swarm review ${words}`), expected);
    assert.equal(pi.requests.length, 0);
  });
}

test("a detached HEAD is reviewed, and named", async (t) => {
  const pi = await openSession(t, { ...DIRTY, script: reviewers() });
  pi.git("checkout", "-q", "--detach");
  assert.match((await pi.tool("swarm", one)).text, /no findings.*on detached HEAD [0-9a-f]{8}/s);
});
