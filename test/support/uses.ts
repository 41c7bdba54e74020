// One real use of each feature in the shop, by its manifest name. Each holds with the others on or off.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { get } from "./dev.ts";
import { rpcPi } from "./pi.ts";
import { until } from "./world.ts";

const APPROVALS = ["Allow once", "Approve"];

/** The real pi over RPC, with a user who approves. Other lists get the picks in `picks`, and then Esc. */
export function userOf(world, args) {
  const picks = [];
  function answer({ method, options, prefill }) {
    if (method === "confirm") return { confirmed: true };
    if (method === "editor") return { value: prefill };
    const wanted = APPROVALS.find((label) => options?.includes(label)) ?? picks.shift();
    return wanted ? { value: options.find((row) => row.includes(wanted)) } : { cancelled: true };
  }
  const pi = rpcPi(world, { args, answer });
  /** Types `line`, to which the model answers with `calls`. Gives the last call's result. */
  async function asks(line, ...calls) {
    const from = pi.events.length;
    world.plan.push(...calls);
    await pi.prompt(line);
    const since = () => pi.events.slice(from);
    await until(() => since().some(({ type }) => type === "agent_settled"), `the end of ${line}`);
    assert.deepEqual(world.plan, [], "every call was made");
    const { result } = since().findLast(({ type }) => type === "tool_execution_end") ?? {};
    return result?.content.map((part) => part.text ?? `[${part.type}]`).join("\n");
  }
  return Object.assign(pi, {
    world,
    picks,
    asks,
    tool: (name, input) => asks(`Use ${name}`, [name, input]),
    state: async () => (await pi.send({ type: "get_state" })).data,
    dialogs: () => pi.events.flatMap(({ method, title }) => (method === "select" ? [title] : [])).join("\n"),
    /** Anything that a user would take for a fault. */
    complaints: () =>
      pi.events.filter(({ type, notifyType }) => type === "extension_error" || /warning|error/.test(notifyType)),
  });
}

const FIXES = [
  { title: "Restore the stock check", task: "Fix src/stock.js." },
  { title: "Count the first item", task: "Fix src/cart.js." },
];

export const USES = {
  async permissions(pi) {
    assert.match(await pi.prompt("/permissions auto"), /Auto is on/);
    assert.match(await pi.tool("bash", { command: "rm -f src/none; echo gone" }), /gone/);
    assert.match(pi.dialogs(), /Allow bash\?\nrm -f/);
    assert.match(await pi.prompt("/auto-log"), /ran +bash +user/);
  },
  async sandbox(pi) {
    await pi.prompt("/sandbox read-only");
    assert.match(await pi.tool("bash", { command: "touch src/new.js" }), /Read-only file system/);
    assert.match(await pi.prompt("/sandbox workspace"), /writes only to ~\/shop/);
  },
  async scope(pi) {
    await pi.prompt("/scope src");
    assert.match(await pi.tool("write", { path: "stray.js", content: "x" }), /out of scope/);
  },
  async undo(pi) {
    await pi.tool("bash", { command: "echo draft > src/draft.js" });
    assert.match(await pi.prompt("/diff"), /src\/draft\.js.*\+draft/s);
    assert.match(await pi.prompt("/undo"), /^Undid .*remove +src\/draft\.js/ms);
    assert.ok(!existsSync(`${pi.world.cwd}/src/draft.js`));
  },
  async crunch(pi) {
    await pi.prompt("/crunch on");
    await pi.tool("write", { path: "src/tax.js", content: "export const TAX = 20;\n" });
    assert.match(pi.dialogs(), /Allow write\?.*It changes the shop/s);
    assert.match(pi.world.read("src/tax.js"), /TAX/);
  },
  async git(pi) {
    await pi.prompt("What changed?");
    assert.match(JSON.stringify(pi.world.requests.at(-1).sent), /<git_status>.*src\/cart\.js/);
  },
  async jira(pi) {
    await pi.prompt("/jira shop-1");
    assert.match(await pi.tool("jira", { action: "comment", key: "SHOP-1", body: "On it" }), /Commented on SHOP-1/);
    assert.match(JSON.stringify(pi.world.requests.at(-1).sent), /A cart takes a percentage off/);
  },
  async web(pi) {
    const [url] = (await pi.tool("web_search", { query: "rounding" })).match(/http:\S+\/rounding/);
    assert.match(await pi.tool("fetch_url", { url }), /# Rounding\s+Round once/);
  },
  async ci(pi) {
    assert.match(await pi.asks("/ci", ["ci", { action: "logs" }]), /not ok 1 - total/);
  },
  async "ask-user"(pi) {
    pi.picks.push("Down");
    const questions = [{ question: "Round?", options: [{ label: "Up" }, { label: "Down" }] }];
    assert.match(await pi.tool("ask_user", { questions }), /Chose 2: Down/);
  },
  async edit(pi) {
    const edits = [
      { oldText: "let sum = 0;", newText: "let sum = 0; // money" },
      { oldText: "// money", newText: "// cents" },
    ];
    await pi.tool("edit", { path: "src/cart.js", edits });
    assert.match(pi.world.read("src/cart.js"), /let sum = 0; \/\/ cents/);
  },
  async bash(pi) {
    const command = "until [ -e .git/go ]; do sleep 0.1; done; echo all built";
    assert.match(await pi.tool("bash", { command, title: "build", yield_time_ms: 250 }), /job-\w+/);
    const from = pi.events.length;
    pi.world.write({ ".git/go": "" });
    await until(() => pi.events.slice(from).some(({ type }) => type === "agent_settled"));
    assert.match(pi.world.requests.at(-1).last, /^all built$/m);
  },
  async dev(pi) {
    const started = await pi.tool("dev", { action: "start", name: "web", command: "node server.cjs" });
    pi.world.server = started.match(/http:\S+\//)[0];
    assert.match(await get(pi.world.server), /Mugs/);
  },
  async ports(pi) {
    const { port } = new URL(pi.world.web.url);
    assert.match(await pi.tool("ports", { action: "list", port: Number(port) }), new RegExp(`pid ${process.pid}\\b`));
    assert.match(await pi.prompt(`/ports ${port}`), new RegExp(`^${port} +pid ${process.pid}\\b`));
  },
  async probe(pi) {
    const route = pi.world.server ? "/" : `${pi.world.web.url}/rounding`;
    assert.match(await pi.tool("probe", { action: "snap", route }), /status 200.*\[image\]/s);
  },
  async ps(pi) {
    const from = pi.events.length;
    const said = await pi.prompt("/ps");
    const list = pi.events.slice(from).find(({ options }) => options);
    if (pi.world.server) assert.match(list.options.join(), /server web/);
    else assert.match(list?.title ?? said, /nothing is running/i);
  },
  async shot(pi) {
    await pi.asks("/shot the cart");
    assert.match(pi.world.requests.at(-1).last, /the cart.*cart\.png/s);
  },
  async paste(pi) {
    assert.match(await pi.prompt("/images"), /No pasted images/);
  },
  async swarm(pi) {
    assert.match(await pi.prompt("/swarm review"), /2 confirmed, 1 refuted/);
    assert.match(await pi.asks("/swarm fix", ["swarm", { action: "fix", items: FIXES }]), /2 lanes, 2 done/);
    assert.match(await pi.prompt("/swarm merge"), /Merged 2 of 2/);
    assert.match(pi.world.read("src/cart.js"), /let i = 0/);
    await pi.prompt("/swarm clean");
    assert.equal(existsSync(`${pi.world.cwd}-swarm/count-the-first-item`), false);
  },
  async workflow(pi) {
    const script = 'return (await parallel([() => agent("a"), () => agent("b")])).join(" ")';
    assert.match(await pi.tool("workflow", { script }), /2 lanes, 2 done.*The lane's answer\. The lane's answer/s);
  },
  async goal(pi) {
    const line = '/goal --check "grep percentOff src/cart.js" Give a discount';
    assert.match(await pi.asks(line, ["update_goal", { status: "complete" }]), /Goal complete/);
  },
  async commit(pi) {
    assert.match(await pi.prompt("/commit-all"), /Committed \w+ Add a discount/);
    assert.equal(pi.world.git("status", "--short"), "");
  },
  async tps(pi) {
    assert.match(await pi.prompt("/tps final"), /Speed meter final/);
    await pi.prompt("How fast?");
    assert.match(pi.events.findLast(({ statusKey }) => statusKey === "drydock-tps").statusText, /tok\/s/);
  },
  async usage(pi) {
    await pi.prompt("How much?");
    await pi.prompt("/usage");
    const { cost } = (await pi.send({ type: "get_session_stats" })).data;
    const [, total] = pi.dialogs().match(/total +[\d,]+ +\$([\d.]+)/);
    assert.ok(cost > 0 && Math.abs(total - cost) < 0.0001, `${total} against pi's ${cost}`);
  },
  async litellm(pi) {
    await pi.prompt("Whose session?");
    assert.equal(pi.world.requests.at(-1).headers["x-litellm-session-id"], (await pi.state()).sessionId);
  },
  async skills(pi) {
    await pi.prompt("Which skills?");
    assert.match(pi.world.requests.at(-1).system, /How to set prices/);
    pi.picks.push("prices", "Save");
    assert.match(await pi.prompt("/skills"), /0 of 1 on/);
    await pi.prompt("And now?");
    assert.doesNotMatch(pi.world.requests.at(-1).system, /How to set prices/);
  },
  async "repo-model"(pi) {
    await pi.prompt("/repo-model scripted/other");
    await pi.prompt("Who are you?");
    assert.equal(pi.world.requests.at(-1).model, "other");
  },
  async "resume-title"(pi) {
    await pi.prompt("Remember this");
    await pi.send({ type: "set_session_name", name: "Discounts" });
    const { sessionId } = await pi.state();
    await pi.send({ type: "new_session" });
    assert.notEqual((await pi.state()).sessionId, sessionId);
    await pi.prompt("/resume-title discounts");
    assert.equal((await pi.state()).sessionId, sessionId);
  },
  async crop(pi) {
    for (const line of ["Forget this", "Keep this"]) await pi.prompt(line);
    const { entryId } = (await pi.send({ type: "get_fork_messages" })).data.messages.at(-1);
    await pi.prompt(`/crop ${entryId}`);
    await pi.prompt("What is left?");
    assert.equal(pi.world.requests.at(-1).first, "Keep this");
    assert.doesNotMatch(readFileSync((await pi.state()).sessionFile, "utf8"), /Forget this/);
  },
  async drydock(pi) {
    assert.match(await pi.prompt("/drydock"), /errors: none\nNames taken by other packages: none/);
  },
};
