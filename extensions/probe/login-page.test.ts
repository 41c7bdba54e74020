import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { pages, probeSession } from "../../test/support/probe.ts";
import { generated, leakedIn, stripeKey, textBelow } from "../../test/support/secrets.ts";
import { serve } from "../../test/support/server.ts";
import { isLoginForm } from "./login-page.ts";

const login = { userSelector: "[type=email]", passwordSelector: "[type=password]", user: "ada@a.io", password: "pw1" };
const FIELDS = '<input type="email" name="e"><input type="password" name="p">';
const form = (action, button, more = "") =>
  `<form method="post" action="${action}">${FIELDS}${more}<button>${button}</button></form>`;
const to = (location, headers) => (_, response) => response.writeHead(302, { location, ...headers }).end();

test("a form is the login only if its button, address, heading or the way there says so", () => {
  const at = (path) => new URL(path, "https://shop.test");
  const judge = ([path, facts = {}, asked = path, named]) => {
    const plain = { button: "Go", heading: "", isBare: true, ...facts };
    const seen = { ...plain, url: at(path).href, action: at(facts.action ?? path).href };
    return isLoginForm(seen, at(asked), { origins: ["https://id.test"] }, named && at(named));
  };
  const logins = [
    ...["/login", "/admin/Login/", "/users/sign_in", "/sessions/new", "/wp-login.php", "/#/signin"].map((it) => [it]),
    ["/users/7/edit", { button: "Sign in →" }],
    ["/", { button: "Anmelden" }],
    ["/", { action: "/api/login" }],
    ["/", { heading: "Sign in to Shop" }],
    ["/door?next=%2Forders", {}, "/orders"],
    ["https://id.test/", {}, "/orders"],
    ["/door/?a=1", { button: "Confirm" }, "/orders", "/door"],
  ];
  const others = [
    ...["/", "/users/7/edit", "/users/new", "/auth/signup", "/users/7/login", "/settings/login"].map((it) => [it]),
    ["/users/7/edit", {}, "/users/7"],
    ["/leute/neu", { button: "Speichern" }, "/leute"],
    ["/users/7/edit?return=/users", {}, "/users"],
    ["/users/7/edit", { button: "Log in as this user", heading: "Login" }],
    ["/login?mode=new", { button: "Sign up" }],
    ["/login", { button: "Change password" }],
    ["/login", { isOtherKind: true }],
    ["/login", { wantsNewPassword: true }],
    ["/me", { heading: "Login", isBare: false }],
    ["/login", { button: "Log in" }, "/login", "/door"],
    ["/door", { button: "Create account" }, "/door", "/door"],
  ];
  assert.deepEqual([logins.filter((it) => !judge(it)), others.filter(judge)], [[], []]);
});

test("only the login page is filled in, also on the way to a page that edits a user", async (t) => {
  const edit = form("/users/7", "OK");
  const site = await serve(
    t,
    pages({
      "/users/7/edit": edit,
      "/people": to("/users/7/edit"),
      "/auth": form("/auth", "OK", '<input type="password" name="again">'),
      "/session": form("/session", "OK", '<input type="hidden" name="_method" value="patch">'),
      "/users/8/edit": (request, response) =>
        request.headers.cookie ? pages({ [request.url]: edit })(request, response) : to("/door")(request, response),
      "/door": form("/in", "OK"),
      "/in": to("/home", { "set-cookie": "sid=1" }),
      "/home": "Welcome",
    }),
  );
  const posts = () => site.seen.filter(({ method }) => method === "POST").map(({ url }) => url);
  const pi = await probeSession(t, { entry: { local: { url: site.url }, login } });
  for (const route of ["/users/7/edit", "/people", "/auth", "/session", "/users/8/edit"])
    assert.match((await pi.probe("errors", route)).text, /nothing was typed.*login\.route/);
  assert.deepEqual(posts(), []);
  assert.equal(statSync(pi.data("probe.json")).mode & 0o777, 0o600);
  pi.configure({ local: { url: site.url }, login: { ...login, route: "/door" } });
  assert.match((await pi.probe("errors", "/users/8/edit")).text, /8\/edit \(status 200\): no errors.\nLogged in/);
  assert.deepEqual(posts(), ["/in"]);
});

test("no login, stored token or key in a page's errors reaches the model or a capture, even where it is cut", async (t) => {
  const [local, session, key] = [generated("local", 40), "blue-horse-7-battery", stripeKey(1)];
  const header = btoa("bob:open sesame").replace(/=+$/, "");
  const script = `localStorage.a = "${local}"; sessionStorage.setItem("auth", JSON.stringify({ token: "${session}" }));
    console.error("sent ${header} pw1", localStorage.a, "${session}");
    console.error("é ".repeat(335) + localStorage.a);
    console.error("è ".repeat(31990) + "${key}");`;
  const site = await serve(t, pages({ "/": `<meta charset="utf-8"><script>${script}</script>` }));
  const entry = { local: { url: site.url.replace("//", "//bob:open%20sesame@") }, login };
  const pi = await probeSession(t, { entry });
  assert.match((await pi.probe("errors", "/")).text, /sent( \[masked secret\]){4}\n.*In full/s);
  const all = JSON.stringify(pi.requests) + textBelow(pi.data("drydock", "probe-captures"));
  assert.deepEqual(leakedIn(all, [local, session, key, header, "pw1"]), []);
});
