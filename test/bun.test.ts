// The main features in pi's standalone binary, and in pi under Bun.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { allServers } from "../lib/domain/dev/servers.ts";
import { stopDetached } from "../lib/work/process/detached.ts";
import { startEditor } from "./support/acp.ts";
import { BUN, standalonePi } from "./support/bun.ts";
import { get } from "./support/dev.ts";
import { png } from "./support/images.ts";
import { printPi, rpcPi, terminalPi, WITH_PACKAGE } from "./support/pi.ts";
import { PROGRAM, start as startProgram } from "./support/review-program.ts";
import { serve } from "./support/server.ts";
import { shipWorld } from "./support/ship.ts";
import { DIRTY, finding, finds, fixers, fixItems, write } from "./support/swarm.ts";
import { seeingWorld } from "./support/vision.ts";
import { isLane } from "./support/workflow.ts";
import { alive, call, makeWorld, PI, pidIn, roleOf, until } from "./support/world.ts";

const PDF = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 37>>stream\nBT /F 12 Tf 9 50 Td (On paper) Tj ET\n\nendstream endobj
trailer<</Root 1 0 R>>`;
const SERVER = "python3 -u -m http.server 0 --bind 127.0.0.1";
const TOOLS = ["--tools", "+dev,+ports,+swarm,+workflow,+fetch_url,+probe"];

/** A pi with no `node` on its PATH. `tool` has the model make one call, and `lanes` plays the other models. */
async function start(t, program, drydock = {}) {
  const world = await seeingWorld(t, { ...DIRTY, settings: { drydock } });
  const folders = world.env.PATH.split(delimiter);
  world.env.PATH = [...folders.filter((it) => !existsSync(join(it, "node"))), "/usr/bin", "/bin"].join(delimiter);
  world.program = program;
  world.cleanup(async () => Promise.all((await allServers()).map(stopDetached)));
  const pi = rpcPi(world, {
    args: [...WITH_PACKAGE, ...TOOLS],
    answer: ({ options }) => ({ value: options?.[0], confirmed: true }),
  });
  async function tool(name, input, lanes = () => "ok") {
    const replies = [call(name, input)];
    world.script = (it) => (roleOf(it) === "main" && !isLane(it) ? (replies.shift() ?? "ok") : lanes(it));
    await pi.prompt("go");
    const { content } = pi.events.findLast(({ message }) => message?.role === "toolResult").message;
    return content.map((part) => part.text ?? `[${part.type}]`).join("\n");
  }
  return { ...pi, world, tool };
}

for (const [host, program] of [
  ["the standalone binary", () => [standalonePi()]],
  ["Bun", () => [BUN, PI]],
]) {
  test(`the main features work in ${host}`, async (t) => {
    const { world, tool, prompt, kill } = await start(t, program(), { web: { allowHosts: ["127.0.0.1"] } });
    const pages = {
      "/page": ["text/html", "<h1>Title</h1><p>Some <b>bold</b> text.</p>"],
      "/paper": ["application/pdf", PDF],
      "/picture": ["image/png", png(2400, 20)],
    };
    const site = await serve(t, ({ url }, response) => {
      const [type, body] = pages[url] ?? ["text/plain", ""];
      response.writeHead(200, { "content-type": type }).end(body);
    });
    await t.test("bash, edit and undo", async () => {
      assert.match(await tool("bash", { command: "echo a >&2; echo b; echo c > /dev/stderr" }), /a\nb\nc/);
      await tool("edit", { path: "src/a.js", edits: [{ oldText: "c = 3", newText: "c = 4" }] });
      assert.match(world.read("src/a.js"), /c = 4/);
      await prompt("/undo");
      assert.match(world.read("src/a.js"), /c = 3/);
    });
    await t.test("review and fix", async () => {
      assert.match(await tool("swarm", { action: "review" }, finds(finding("it breaks"))), /it breaks/);
      const steps = [write("b.js", "b\n"), call("bash", { command: "echo c > c.js" })];
      assert.match(await tool("swarm", fixItems("Mend"), fixers({ Mend: steps })), /b\.js.*c\.js|2 files/s);
    });
    await t.test("workflow", async () => {
      const script = 'return (await agent("Say it")).toUpperCase()';
      assert.match(await tool("workflow", { script }, () => "said"), /SAID/);
    });
    await t.test("web", async () => {
      assert.match(await tool("fetch_url", { url: `${site.url}/page` }), /Some \*\*bold\*\* text/);
      assert.match(await tool("fetch_url", { url: `${site.url}/paper` }), /On paper/);
      assert.match(await tool("fetch_url", { url: `${site.url}/picture` }), /\[image\]/);
    });
    await t.test("a job ends with a killed pi, and a server does not", async () => {
      const url = (await tool("dev", { action: "start", name: "web", command: SERVER })).match(/http:\S+\//)[0];
      assert.match(await tool("ports", { action: "list" }), new RegExp(new URL(url).port));
      await tool("bash", { command: "setsid sleep 99 & echo $! > ../pid; wait", yield_time_ms: 250 });
      const job = await pidIn(join(world.home, "pid"));
      await kill();
      await until(() => !alive(job));
      assert.match(await get(url), /src/);
    });
  });
}

test("the strict sandbox holds in the standalone binary, with its git guard and a server's relay", async (t) => {
  const drydock = { sandbox: "strict", permissions: { mode: "auto", deny: ["bash(curl *)"] } };
  const { world, tool } = await start(t, [standalonePi()], drydock);
  world.write({ "bunfig.toml": 'preload = ["./preload.js"]', "preload.js": 'console.log("PRELOADED")' });
  assert.match(await tool("bash", { command: "curl --version" }), /deny pattern/);
  assert.match(await tool("bash", { command: "cat /proc/1/comm" }), /^bwrap/);
  const alias = "git -c 'alias.show-env=!echo \"[$BUN_BE_BUN]\"' show-env";
  assert.match(await tool("bash", { command: `git restore src/a.js && ${alias}` }), /^\[\]$/m);
  assert.equal(world.read("src/a.js"), DIRTY.committed["src/a.js"]);
  const started = await tool("dev", { action: "start", name: "web", command: SERVER });
  assert.doesNotMatch(started, /PRELOADED/);
  assert.match(await get(started.match(/http:\S+\//)?.[0] ?? started), /src/);
});

test("/ship goes through in the standalone binary: Jira, goal, dev, probe, review, commit and CI", async (t) => {
  const world = await shipWorld(t, { files: {} });
  world.program = [standalonePi()];
  const { code, stdout, stderr } = await printPi(world, "/ship APP-7 --yes");
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /^Shipped APP-7: .*0 browser errors.*CI passed/s);
});

test("the editor agent and the review program run under Bun", async (t) => {
  const world = await makeWorld(t, { ...DIRTY, script: finds(finding("it breaks")) });
  const review = await startProgram(world, BUN, [PROGRAM]);
  assert.match(review.stdout, /it breaks/, review.stderr);
  world.script = ({ turn, last }) => (turn === 0 ? call("bash", { command: "echo $((6 * 7))" }) : last);
  world.runtime = BUN;
  const editor = await startEditor(world);
  assert.match((await (await editor.open()).prompt("go")).text, /42/);
  assert.deepEqual(await editor.stop(), [0, null]);
});

test("the standalone binary draws our tools, and quits with a job running", async (t) => {
  const job = call("bash", { command: "echo $$ > pid; sleep 99", title: "build", yield_time_ms: 250 });
  const world = await makeWorld(t, { script: ({ turn }) => (turn === 0 ? job : "finished") });
  world.program = [standalonePi()];
  const pi = await terminalPi(world, { rows: 40 });
  pi.enter("go");
  await pi.sees(/job-\w+ started · build.*finished/s);
  const pid = await pidIn(join(world.cwd, "pid"));
  pi.enter("/quit");
  await until(() => !alive(pi.pid) && !alive(pid));
});
