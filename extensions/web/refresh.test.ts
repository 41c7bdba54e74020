import assert from "node:assert/strict";
import { test } from "node:test";
import { refreshTarget } from "./refresh.ts";

const meta = (content) => `<meta http-equiv="refresh" content="${content}">`;
const FULL = `<p>${"A full page. ".repeat(60)}</p>`;
const target = (html, type = "text/html") =>
  refreshTarget(
    { status: 200, headers: new Headers({ "content-type": type }), body: Buffer.from(html) },
    new URL("https://a.example/docs/old"),
  );

test("a refresh is read in any spelling", () => {
  for (const html of [
    meta("0; url=new"),
    meta("0;URL='new'"),
    meta("5, url = new ") + FULL,
    meta("0; new"),
    meta("0; url=&quot;new&quot;"),
    meta("60; url=new"),
    "<META CONTENT='0; Url=/docs/new' HTTP-EQUIV=Refresh />",
    "<meta http-equiv=refresh content=0;url=new>",
    `<script>go()</script><noscript>${meta("0.5;url=//a.example/docs/new")}</noscript>Wait`,
    `<base href="/docs/v2/">${meta("0; url=../new")}`,
  ]) {
    assert.equal(target(html), "https://a.example/docs/new", html);
  }
  assert.equal(target(meta("0; url=?a=1&amp;b=2;c")), "https://a.example/docs/old?a=1&b=2;c");
});

test("a reload, a time-out, an offer to other browsers and a quoted tag are not followed", () => {
  for (const html of [
    meta("300") + FULL,
    meta("5; url=old#top") + FULL,
    `${meta("1800; url=/logout")}Your account`,
    `<noscript>${meta("0; url=/enable-js")}</noscript>${FULL}`,
    meta("0; url=vscode://open") + FULL,
    meta("3; url=/files/app.tar.gz") + FULL,
    `<!-- ${meta("0; url=new")} -->`,
    `<script>write('${meta("0; url=new")}')</script>`,
  ]) {
    assert.equal(target(html), undefined, html);
  }
  assert.equal(target(meta("0; url=new"), "text/plain"), undefined);
});
