import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync, statSync } from "node:fs";
import { after, test } from "node:test";
import playwright from "playwright-core";
import { APP_LOGIN, startApp } from "../../test/support/app.ts";
import { printPi, terminalPi } from "../../test/support/pi.ts";
import { browsersOf, pages, probeSession, probeWorld } from "../../test/support/probe.ts";
import { serve } from "../../test/support/server.ts";
import { call, until } from "../../test/support/world.ts";

const app = await startApp();
after(app.stop);
const local = { url: app.url };
const greeted = { waitFor: "text=Hello, Ada" };
const { password, ...form } = APP_LOGIN;

test("a login is made once, lasts across restarts, and serves two pi processes at once", async (t) => {
  const entry = { local, route: "/account", login: { ...form, passwordEnv: "SHOP_PASSWORD" } };
  const first = await probeSession(t, { entry, env: { SHOP_PASSWORD: password } });
  assert.match((await first.probe("snap", "", greeted)).text, /\/account \(status 200\): no errors.\nLogged in as ada/);
  assert.match((await first.probe("errors", "/orders")).text, /"cookie":"sid=\[masked secret\]"/);
  const other = await serve(t, pages({ "/": "hi" }));
  await first.probe("errors", other.url);
  assert.equal(other.seen[0].headers.cookie, undefined);
  assert.match((await first.probe("errors", "/login")).text, /\/login \(status 200\): no errors/);
  await first.close();
  first.world.script = ({ turn, last }) => (turn === 0 ? call("probe", { action: "errors", ...greeted }) : last);
  const both = await Promise.all([1, 2].map(() => printPi(first.world, "--tools", "+probe", "go")));
  for (const { stdout, stderr } of both) assert.equal(stdout + stderr, `${app.url}/account (status 200): no errors.\n`);
  const jars = globSync(first.data("drydock/probe-sessions/*/*"));
  assert.deepEqual(
    jars.map((path) => statSync(path).mode & 0o777),
    [0o600],
  );
});

test("a login that fails says why, and credentials go to configured origins only", async (t) => {
  const pi = await probeSession(t, { entry: { local } });
  assert.match((await pi.probe("errors", "/account")).text, /looks like a login page.*\/probe login/);
  pi.configure({ local, login: { ...form, password: 'wr"ong pass' } });
  const { text } = await pi.probe("snap", "/account");
  assert.match(text, /The login as ada\S+ at \S+ failed.*Do not retry.*answered 401.*"password":"\[masked secret\]"/s);
  pi.configure({ local, login: { ...form, passwordEnv: "UNSET" } });
  assert.match((await pi.probe("snap", "/account")).text, /\$UNSET is not set/);

  const fields = '<input type="email"><input type="password" name="p"><button type="submit">Log in</button>';
  const stranger = await serve(
    t,
    pages({ "/": `<form method="post" action="/in">${fields}</form>`, "/in": "welcome" }),
  );
  const own = await serve(
    t,
    pages({
      "/away": (_, response) => response.writeHead(302, { location: stranger.url }).end(),
      "/posts": `<form method="post" action="${stranger.url}/in">${fields}</form>`,
    }),
  );
  const posts = () => stranger.seen.filter(({ method }) => method === "POST").length;
  pi.configure({ local: { url: own.url }, login: APP_LOGIN });
  for (const route of ["/away", "/posts"]) assert.match((await pi.probe("errors", route)).text, /nothing was typed/);
  assert.match((await pi.probe("errors", stranger.url)).text, /status 200/);
  assert.equal(posts(), 0);
  pi.configure({ local: { url: own.url }, login: { ...APP_LOGIN, origins: [stranger.url] } });
  assert.match((await pi.probe("errors", "/away")).text, /the form came back/);
  assert.equal(posts(), 1);
});

test("HTTP authentication in a configured URL serves its origin only, and the page can still fetch", async (t) => {
  const guard = (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa("bob:p@ss word")}`) {
      return response.writeHead(401, { "www-authenticate": "Basic realm=shop" }).end("Who?");
    }
    if (request.url === "/away") return response.writeHead(302, { location: other.url }).end();
    response.writeHead(200, { "content-type": "text/html" }).end("<script>fetch('/api')</script>");
  };
  const [site, other] = [await serve(t, guard), await serve(t, guard)];
  const pi = await probeSession(t);
  assert.match((await pi.probe("errors", site.url)).text, /asks for HTTP authentication.*\/probe setup/);
  pi.configure({ local: { url: site.url.replace("//", "//bob:p%40ss%20word@") } });
  for (const route of ["/a", `${site.url}/a`]) {
    assert.equal((await pi.probe("errors", route)).text, `${site.url}/a (status 200): no errors.`);
  }
  await pi.probe("errors", "/away");
  assert.deepEqual([...new Set(other.seen.map(({ headers }) => headers.authorization))], [undefined]);
});

test("/probe login keeps what the user did in a visible browser", async (t) => {
  const pi = await probeSession(t, { entry: { local } });
  assert.match(await pi.command("/probe login"), /no display/);
  const screen = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"], { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => screen.kill());
  process.env.DISPLAY = `:${String(await once(screen.stdout, "data")).trim()}`;
  assert.equal(await pi.command("/probe login /sso"), "Nothing was saved.");
  pi.screen.answer = () => {
    assert.doesNotMatch(readFileSync(`/proc/${browsersOf()[0]}/cmdline`, "utf8"), /--headless/);
    return true;
  };
  assert.equal(await pi.command("/probe LOGIN /sso"), `Saved the login for ${app.url}.`);
  assert.deepEqual(browsersOf(), []);
  assert.match((await pi.probe("errors", "/account")).text, /\/account \(status 200\): no errors/);

  const signIn = "<script>document.cookie = 'sid=1'; localStorage.token = 'kept'</script><h1>In</h1>";
  const site = await serve(
    t,
    pages({ "/in": signIn, "/": "<script>console.error(document.cookie, localStorage.token)</script>" }),
  );
  const launches = t.mock.method(playwright.chromium, "launch");
  pi.screen.answer = async () => {
    const [page] = (await launches.mock.calls[0].result).contexts()[0].pages();
    await page.waitForSelector("h1");
    await page.close();
  };
  assert.equal(await pi.command(`/probe login ${site.url}/in`), `Saved the login for ${site.url}.`);
  assert.match((await pi.probe("errors", site.url)).text, /\[console error\] sid=1 kept/);
});

test("the guided entry in the terminal never shows the password", async (t) => {
  const world = await probeWorld(t);
  const pi = await terminalPi(world, { columns: 40 });
  const answer = async (question, text) => {
    await pi.sees(question);
    pi.enter(text);
  };
  pi.enter("/probe");
  await answer(/Local URL/, app.url);
  await answer(/Staging URL/, "");
  await answer(/Default route/, "/account");
  await pi.sees(/How does the app log in/);
  pi.press("Down", "Down", "Enter");
  await answer(/User name/, APP_LOGIN.user);
  await pi.sees(/hidden as you type/);
  pi.type(password);
  assert.doesNotMatch(await pi.sees(new RegExp(`•{${password.length}}`)), /horse/);
  pi.press("Enter");
  for (const question of [/user field/, /password field/, /the button/]) await answer(question, "");
  assert.doesNotMatch(await pi.sees(/\[masked/), /horse/);
  assert.equal(await until(() => statSync(world.data("probe.json")).mode & 0o777), 0o600);
  assert.match((await (await probeSession(t, { world })).probe("errors", "", greeted)).text, /no errors.\nLogged in/);
});
