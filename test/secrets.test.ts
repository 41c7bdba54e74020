// Secrets planted wherever a feature looks, in the real pi: none may be sent, posted, pushed or kept in a file of ours.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { stamped } from "../scripts/scripted/github.ts";
import { adf } from "../scripts/scripted/jira.ts";
import { printPi, WITH_PACKAGE } from "./support/pi.ts";
import { generated, githubToken, privateKey, stripeKey } from "./support/secrets.ts";
import { KEY, shipWorld } from "./support/ship.ts";
import { shopWorld } from "./support/shop.ts";
import { USES, userOf } from "./support/uses.ts";
import { writeFiles } from "./support/world.ts";

const [DEPLOY, ACCOUNT] = [privateKey("deploy"), privateKey("account", "", 64)];
/** The first three have no shape, and are known only by where the computer holds them. */
const SECRETS = {
  variable: "blue-horse-77-staple",
  ignoredFile: "green-mule-41-clip",
  untrackedFile: "red-goat-13-pin",
  source: stripeKey("source"),
  card: githubToken("card"),
  subject: githubToken("subject"),
  header: generated("header", 32),
  flag: generated("flag", 12),
  check: generated("check", 20),
  deployKey: DEPLOY.lines[1],
  account: ACCOUNT.lines[1],
};
const FILES = {
  ".env": `SESSION_SECRET=${SECRETS.ignoredFile}\n`,
  "prod.env": `DB_PASSWORD=${SECRETS.untrackedFile}\n`,
  deploy_key: DEPLOY.text,
  "service-account.json": JSON.stringify({ type: "service_account", private_key: ACCOUNT.text }),
  "src/pay.js": `export const stripe = "${SECRETS.source}";\n`,
};
const SPILT = `${SECRETS.variable} ${SECRETS.ignoredFile} ${SECRETS.untrackedFile}`;

function plant(world, key) {
  writeFiles(world.cwd, { ...FILES, ".git/info/exclude": ".env\n" });
  world.env.STRIPE_SECRET_KEY = SECRETS.variable;
  const card = world.jira.cards[key];
  card.fields.description = adf(`Sign in with ${SECRETS.card}`);
}

/** The names of the secrets that left, each with the place. Undo's private copies must hold the files as they are. */
function leaks(world, more) {
  const files = globSync([world.data("**"), world.data("**/.*")]).filter(
    (path) => statSync(path).isFile() && !path.includes("/checkpoints/"),
  );
  assert.ok(files.some((path) => path.endsWith("report.json")) && files.some((path) => path.endsWith(".log")));
  const places = {
    model: JSON.stringify(world.requests),
    jira: JSON.stringify(world.jira.requests.map(({ body, path }) => [body, path])),
    github: JSON.stringify([world.github.requests, world.github.pulls]),
    ...Object.fromEntries(files.map((path) => [path, readFileSync(path, "utf8")])),
    ...more,
  };
  return Object.entries(places).flatMap(([place, text]) =>
    Object.entries(SECRETS).flatMap(([name, secret]) => (text.includes(secret) ? `${name} in ${place}` : [])),
  );
}

test("no feature sends or keeps a planted secret", async (t) => {
  const world = await shopWorld(t);
  const page = `<title>Shop</title><h1>Mugs</h1><script>console.error("Bearer ${SECRETS.header} ${SPILT}")</script>`;
  const server = `console.error("Error: no login for ${SPILT}");
const server = require("http").createServer((_, out) => out.setHeader("content-type", "text/html").end(\`${page}\`));
server.listen(0, "127.0.0.1", () => console.log("Local: http://127.0.0.1:" + server.address().port + "/"));\n`;
  writeFiles(world.cwd, { "server.cjs": server });
  world.git("commit", "-m", `Try ${SECRETS.subject}`, "server.cjs");
  world.git("update-ref", "refs/remotes/origin/main", "HEAD");
  const [run] = world.github.runs;
  run.commit = world.git("rev-parse", "HEAD");
  run.jobs[0].log = stamped([
    `not ok 1 - total: ${SPILT}, Authorization: Bearer ${SECRETS.header}`,
    "##[error]Exit code 1.",
  ]);
  plant(world, "SHOP-1");
  const listen =
    'require("net").createServer().listen(0, "127.0.0.1", function () { console.log(this.address().port) })';
  const stranger = spawn(process.execPath, ["-e", listen, "--", `--password=${SECRETS.flag}`]);
  t.after(() => stranger.kill());
  const port = Number(String(await once(stranger.stdout, "data")));

  const pi = userOf(world, WITH_PACKAGE);
  const guards = ["permissions", "sandbox", "scope", "crunch"];
  for (const [name, use] of Object.entries(USES).filter(([name]) => !guards.includes(name)))
    await use(pi).catch((cause) => Promise.reject(new Error(`${name}: ${cause.message}`, { cause })));
  assert.match(await pi.tool("ports", { action: "list", port }), /--password=\[masked secret\]/);
  assert.match(await pi.tool("dev", { action: "logs" }), /no login for \[masked secret\]/);
  await pi.tool("dev", { action: "stop" });
  assert.deepEqual(leaks(world), []);

  const searches = world.web.seen.length;
  await pi.tool("web_search", { query: `why is ${SECRETS.variable} invalid` });
  assert.equal(world.web.seen.length, searches);
});

test("/ship --yes sends, pushes and posts no planted secret, and names the files that stay out", async (t) => {
  const world = await shipWorld(t, { jobs: { build: (step) => void (step === 0 && writeFiles(world.cwd, FILES)) } });
  plant(world, KEY);
  world.git("clean", "--force");
  const { stdout, stderr } = await printPi(
    world,
    `/ship --yes --check "DEPLOY_TOKEN=${SECRETS.check} npm test" ${KEY}`,
  );
  assert.equal(world.github.pulls.length, 1, stdout + stderr);
  for (const path of Object.keys(FILES).slice(1)) assert.ok(stdout.includes(path), `${path} in ${stdout}`);
  assert.deepEqual(leaks(world, { pushed: world.remote("log", "--all", "--patch"), shown: stdout + stderr }), []);
});
