// The demo's shop with all that a feature may need: Jira, GitHub, a search service, a screenshot and a skill.
import { delimiter } from "node:path";
import { EXPLAIN } from "../../extensions/crunch/prompt.ts";
import { CLASSIFIER } from "../../extensions/permissions/prompt.ts";
import { SYSTEM as COMMIT } from "../../lib/domain/commit/prompt.ts";
import { allServers } from "../../lib/domain/dev/servers.ts";
import { stopDetached } from "../../lib/work/process/detached.ts";
import { CHANGED, COMMITTED } from "../../scripts/demo/sample.ts";
import { demoScript } from "../../scripts/demo/script.ts";
import { GH, markPushed, stamped, startGitHub } from "../../scripts/scripted/github.ts";
import { png } from "./images.ts";
import { jiraWorld } from "./jira.ts";
import { serve } from "./server.ts";
import { isLane } from "./workflow.ts";
import { call, OUTER_ENV, roleOf, writeFiles } from "./world.ts";

const SERVER = `const server = require("http").createServer((request, response) => {
  response.setHeader("content-type", "text/html");
  response.end("<title>Shop</title><h1>Mugs</h1><script>console.error('no prices')</script>");
});
server.listen(0, "127.0.0.1", () => console.log("Local: http://127.0.0.1:" + server.address().port + "/"));
`;

/** The model makes the calls in `world.plan`, one a turn, and searches for a tool that it has not been given. */
function model(world, request) {
  if (request.system === CLASSIFIER) return '{"decision":"allow"}';
  if (request.system === EXPLAIN) return "It changes the shop.";
  if (request.system === COMMIT) return "Add a discount";
  if (isLane(request)) return "The lane's answer.";
  if (roleOf(request) !== "main") return demoScript(request);
  if (request.tools.length === 0) return "A summary.";
  const [name] = world.plan[0] ?? [];
  if (!name) return "ok";
  if (request.tools.includes(name)) return call(...world.plan.shift());
  if (world.searched.has(request.messages.length - 2)) throw new Error(`tool_search did not find ${name}`);
  world.searched.add(request.messages.length);
  return call("tool_search", { query: name, limit: 1 });
}

export async function shopWorld(t, { settings } = {}) {
  const github = await startGitHub();
  t.after(github.close);
  const web = await serve(t, ({ url }, response) => {
    const results = [{ title: "Rounding money", url: `${web.url}/rounding`, content: "Use whole cents." }];
    if (url.startsWith("/search")) return response.end(JSON.stringify({ results }));
    if (url !== "/rounding") return response.writeHead(404).end();
    response.writeHead(200, { "content-type": "text/html" }).end("<main><h1>Rounding</h1><p>Round once.</p></main>");
  });
  const world = await jiraWorld(t, {
    folder: "shop",
    committed: { ...COMMITTED, "server.cjs": SERVER, ".github/workflows/ci.yml": "on: push\n" },
    changed: CHANGED,
    cards: { "SHOP-1": { summary: "Discounts", fields: { customfield_1: "A cart takes a percentage off" } } },
    env: {
      ...github.env,
      PATH: `${GH.current}${delimiter}${OUTER_ENV.PATH}`,
      SEARXNG_URL: web.url,
    },
    settings: {
      compaction: { keepRecentTokens: 200 },
      drydock: { web: { allowHosts: [new URL(web.url).host] }, litellm: { providers: ["scripted"] } },
      ...settings,
    },
  });
  world.cleanup(async () => Promise.all((await allServers()).map(stopDetached)));
  writeFiles(world.home, {
    ".gitconfig": "[user]\nname = Sample\nemail = sample@example.com\n",
    "Pictures/Screenshots/cart.png": png(64, 48),
    ".pi/agent/skills/prices/SKILL.md": "---\nname: prices\ndescription: How to set prices\n---\nIn cents.\n",
  });
  const log = stamped(["##[group]Run npm test", "##[endgroup]", "not ok 1 - total", "##[error]Exit code 1."]);
  const jobs = [{ id: 11, name: "test", state: "failure", log }];
  github.runs.push({ id: 1, name: "CI", state: "failure", commit: markPushed(world.cwd), branch: "main", jobs });
  world.script = (request) => model(world, request);
  return Object.assign(world, { github, web, plan: [], searched: new Set() });
}
