import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pages, probeSession } from "../../test/support/probe.ts";
import { serve } from "../../test/support/server.ts";
import { writeFiles } from "../../test/support/world.ts";
import { readFlow } from "./flow-file.ts";

const page = (code) => `<input type=password><input type=file><button onclick="${code}">Add</button><p id=out></p>`;
const WORKS = page("out.textContent = 'count ' + (localStorage.n = Number(localStorage.n ?? 0) + 1)");
const CLICK = { action: "click", selector: "text=Add" };
const EXPECT = { action: "expect", selector: "#out", value: "count 1" };

test("a flow is saved, replayed on another port, and is a goal's check", async (t) => {
  const [first, second] = [{ "/cart": WORKS }, { "/cart": page("missing()") }];
  const [one, two] = [await serve(t, pages(first)), await serve(t, pages(second))];
  const pi = await probeSession(t, { features: ["probe", "goal"] });
  const file = (name) => join(pi.cwd, ".probe", `${name}.json`);
  writeFiles(pi.cwd, { "a.csv": "one" });
  const upload = { action: "upload", selector: "[type=file]", value: "a.csv" };
  await pi.probe("errors", `${one.url}/cart`, { steps: [upload], keep: true });
  const saved = await pi.probe("errors", undefined, { steps: [CLICK, EXPECT], save: "add" });
  assert.equal(saved.isError, false, saved.text);
  const steps = [upload, CLICK, EXPECT];
  assert.deepEqual(JSON.parse(readFileSync(file("add"), "utf8")), { version: 1, route: "/cart", steps });
  assert.match((await pi.probe("errors", one.url, { flow: "add" })).text, /The flow add passed \(3 steps\)/);

  const password = { action: "fill", selector: "[type=password]", value: "plain words" };
  const refused = await pi.probe("errors", `${one.url}/cart`, { steps: [password], save: "login" });
  assert.match(refused.text, /not saved: a step types a password/);
  assert.deepEqual([refused.isError, existsSync(file("login"))], [true, false]);
  assert.match((await pi.probe("errors", one.url, { steps, save: "../up" })).text, /no name for a flow/);

  pi.configure({ local: { url: two.url } });
  writeFiles(pi.cwd, { ".probe/click.json": JSON.stringify({ route: "/cart", steps: [CLICK] }) });
  await pi.tool("create_goal", { objective: "Mend the button", check: "flow:click" });
  const { runCheck } = await import("../goal/check.ts");
  await assert.rejects(runCheck(pi.dock, "flow:click"), /check failed.*the page threw.*missing is not defined/s);
  second["/cart"] = WORKS;
  await runCheck(pi.dock, "flow:add");
});

test("a flow that was edited by hand gets its slip named, and the gate sees its steps", async (t) => {
  const permissions = { mode: "auto", classifier: "rules", deny: ["read(private.csv)"] };
  const pi = await probeSession(t, { features: ["probe", "permissions"], settings: { drydock: { permissions } } });
  const write = (flow) =>
    writeFiles(pi.cwd, { ".probe/a.json": typeof flow === "string" ? flow : JSON.stringify({ route: "/", ...flow }) });
  for (const [flow, why] of [
    ["{", /a.json cannot be used: it is not JSON/],
    [{ steps: [] }, /no steps/],
    [{ version: 2, steps: [CLICK] }, /`version` must be 1/],
    [{ steps: [CLICK], wait: "p" }, /unknown key `wait`/],
    [{ steps: [CLICK, { ...EXPECT, text: "x" }] }, /step 2 has the unknown key `text`/],
    [{ steps: [{ action: "tap" }] }, /`action` of step 1 must be "click" or/],
    [{ steps: [{ action: "drag", selector: "p" }] }, /Step 1 \(drag\) needs a `value`/],
  ]) {
    write(flow);
    assert.throws(() => readFlow(pi.cwd, "a"), why);
  }
  assert.match((await pi.probe("errors", undefined, { flow: "b" })).text, /no flow b.*saved flows are a\./);

  const asked = [];
  pi.screen.answer = (dialog) => void asked.push(JSON.stringify(dialog));
  write({ steps: [{ action: "upload", selector: "input", value: "private.csv" }] });
  assert.match((await pi.probe("errors", undefined, { flow: "a" })).text, /read\(private.csv\)/);
  write({ steps: [CLICK] });
  await pi.probe("errors", undefined, { flow: "a" });
  await pi.probe("errors", "/", { steps: [CLICK], save: "new" });
  assert.deepEqual(
    asked.map((it) => it.includes("text=Add")),
    [true, true],
  );
});
