// What /ship publishes, and what the user sees of it first.
import assert from "node:assert/strict";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { githubToken, stripeKey } from "../../test/support/secrets.ts";
import { KEY, refusePushes, shipSession } from "../../test/support/ship.ts";
import { publicCommand, publicPageError } from "./public-text.ts";
import { withoutMarkers } from "./text/blocks.ts";

const WITH_JIRA = { features: ["ship", "ci", "jira"] };
const shownTexts = (pi) => pi.session.messages.filter(({ customType }) => customType === "ship-pull-request");

function editSaved(pi, change) {
  const [path] = globSync(pi.data("ship/*.json"));
  const saved = JSON.parse(readFileSync(path, "utf8"));
  change(saved.journey);
  writeFileSync(path, JSON.stringify(saved));
}

test("a command is published as it is, less its variables' values and query strings", () => {
  const cases = {
    "pnpm --filter @shop/api test --grep='a  b' -k x==1": "pnpm --filter @shop/api test --grep='a  b' -k x==1",
    'A=1 b=\'x y\' C="x \\" y"z D=$(cat a b) npm test': "A=… b=… C=… D=… npm test",
    "export A=x\\ y; env B=2 make test C=3&&true": "export A=…; env B=… make test C=…&&true",
    "docker run -eA=1 --env=B=2 i sh -c 'C=3 t'": "docker run -eA=… --env=B=… i sh -c 'C=… t'",
    "cd /repo && /repo/t 'http://a.test/b?c=1&d=2'": "./t 'http://a.test/b'",
  };
  for (const [command, shown] of Object.entries(cases)) assert.equal(publicCommand(command, "/repo"), shown);
});

test("a page's error is published without query string or response", () => {
  const cases = {
    'Page /a?b=c d: GET http://a.test/me?t=1 answered 500 {"name":"Ada"}': "Page /a: GET http://a.test/me answered 500",
    "Page /: POST http://a.test/?t=1 failed: net::ERR_FAILED": "Page /: POST http://a.test/ failed: net::ERR_FAILED",
    "Page /#t=1: TypeError: a.b is not a function at http://a.test/?t=1": "Page /: TypeError: a.b is not a function",
    'Page /: Error: 500 {"name":"Ada"}': "Page /: an error, whose text is not published",
  };
  for (const [error, shown] of Object.entries(cases)) assert.equal(publicPageError(error), shown);
});

test("secrets typed after /ship are in nothing that it sends or keeps, and the text is shown before the push", async (t) => {
  const pi = await shipSession(t, { features: ["ship", "ci"] });
  const check = `STRIPE_KEY=${stripeKey(1)} REGION=north sh -c 'test -n $STRIPE_KEY' @shop/api`;
  let shownAtQuestion = null;
  pi.screen.answer = ({ title }) => {
    if (title.startsWith("Ship")) return "Yes";
    shownAtQuestion ??= shownTexts(pi).length;
    return "No";
  };
  assert.match(
    await pi.ship(`--check "${check}" use ${githubToken(1)} and accept --yes`),
    /at push. A secret was masked/,
  );
  assert.match(pi.screen.notices[0].text, /^The last --yes is taken as part of the task/);
  assert.deepEqual([shownAtQuestion, pi.saved().check], [1, check]);
  pi.screen.answer = ({ body }) => body[0];
  assert.match(await pi.ship("resume --yes"), /^Shipped use-and-accept-yes: /);
  const [{ title, body }] = pi.github.pulls;
  assert.ok(body.includes("`STRIPE_KEY=… REGION=… sh -c 'test -n $STRIPE_KEY' @shop/api` passed"), body);
  assert.ok(shownTexts(pi)[1].content.includes(`${title}\n\n${withoutMarkers(body)}`));
  const all = JSON.stringify([pi.requests, pi.github.pulls, pi.saved(), pi.session.sessionManager.getEntries()]);
  for (const secret of [stripeKey(1), githubToken(1)]) assert.ok(!all.toLowerCase().includes(secret.toLowerCase()));
});

test("a card's words and a subject are inert in the pull request and in the commit", async (t) => {
  const pi = await shipSession(t, { ...WITH_JIRA, jobs: { message: () => "Give Promise<User>, fixes #12" } });
  const card = pi.jira.cards[KEY];
  card.summary = "fixes #12 cc:@ada";
  card.fields.customfield_1 = "- Has <details> for @ada\n- Works";
  assert.match(await pi.ship(`${KEY} --yes --check true`), /^Shipped/);
  const [{ title, body, head }] = pi.github.pulls;
  assert.equal(title, "APP-7 fixes `#12` cc:`@ada`");
  assert.equal(pi.remote("log", "-1", "--format=%s", head), "Give Promise<User>, fixes `#12`");
  assert.match(
    withoutMarkers(body),
    /^APP-7: fixes `#12` cc:`@ada`\n.*- Give Promise&lt;User>.*Has &lt;details> for `@ada`/s,
  );
});

test("the template is filled in, and a second /ship updates the text around a person's edits", async (t) => {
  const template = "## Summary\n\n## Checklist\n\n- [ ] I tried it\n";
  const pi = await shipSession(t, { ...WITH_JIRA, files: { ".github/PULL_REQUEST_TEMPLATE.md": template } });
  pi.jobs.message = () => "Add codes\n\nShoppers asked for them.";
  await pi.ship(`${KEY} --yes --check true`);
  assert.match(pi.asked("message")[0].first, /<purpose>\nAPP-7 Discount codes\nShoppers can enter.*SAVE10/s);
  const [pull] = pi.github.pulls;
  assert.match(withoutMarkers(pull.body), /## Summary\n\n- Add codes\n\n {2}Shoppers asked.*- \[ \] I tried it/s);

  pull.body = `Mine.\n${pull.body}`.replace("[ ]", "[x]").replace("Nothing.", "The icon.").replaceAll("\n", "\r\n");
  pi.write({ "more.md": "x\n" });
  pi.jobs.message = () => "Say more";
  assert.match(await pi.ship("--yes --check true"), /edited parts stay as they are: Left open/);
  assert.match(pull.body, /^Mine\..*- Add codes.*- Say more.*\[x\] I tried it.*`more.md`.*The icon\./s);
});

test("a journey of the released version resumes, and publishes no more than a new one", async (t) => {
  const pi = await shipSession(t, WITH_JIRA);
  const allowPushes = refusePushes(pi);
  await pi.ship(`${KEY} --check "REGION=north true"`);
  allowPushes();
  editSaved(pi, (journey) => {
    for (const key of ["untracked", "leftOut", "consent"]) delete journey[key];
    Object.assign(journey, { approved: true, routes: ["/?t=north"], strays: { ".env": true } });
    journey.outcomes.test.text = "`REGION=north true` passed";
    const open = ["Page /?t=north: GET http://a.test/me?t=north answered 500 north"];
    journey.outcomes.look = { text: "1 browser error on /?t=north", open };
  });
  assert.match(await pi.ship("resume --yes"), /^1 point open/);
  assert.match(pi.github.pulls[0].body, /REGION=… true.*answered 500/s);
  assert.doesNotMatch(pi.github.pulls[0].body, /north/);
});

test("a restricted card is only linked", async (t) => {
  const pi = await shipSession(t, WITH_JIRA);
  pi.jira.cards[KEY].summary = "Embargoed codes";
  pi.jobs.message = (_step, { first }) => (/Embargoed/.test(first) ? "Embargoed" : "Change the cart");
  pi.git("remote", "set-url", "origin", `${pi.origin}-absent`);
  assert.match(await pi.ship(`${KEY} --yes --check true`), /at branch/);
  pi.git("remote", "set-url", "origin", pi.origin);
  editSaved(pi, (journey) => Object.assign(journey.card, { restricted: true }));
  assert.match(await pi.ship("resume --yes"), /^Shipped/);
  const [{ title, body, head }] = pi.github.pulls;
  assert.deepEqual([title, head], [KEY, KEY]);
  assert.match(withoutMarkers(body), /^APP-7\nhttp\S+APP-7\n.*Change the cart.*2 of 2 criteria covered/s);
  assert.doesNotMatch(body, /Embargoed|SAVE10|unknown code/);
});
