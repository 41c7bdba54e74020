import assert from "node:assert/strict";
import { test } from "node:test";
import { pages, probeSession, sizesIn } from "../../test/support/probe.ts";
import { serve } from "../../test/support/server.ts";
import { writeFiles } from "../../test/support/world.ts";
import { holds } from "./shown-text.ts";

const step = (action, selector, value) => ({ action, selector, value });
const button = (label, said = label, rest = "") =>
  `<button ${rest} onclick="console.error('hit ${said}')">${label}</button>`;

test("the probe works a real interface", async (t) => {
  const pi = await probeSession(t);
  const site = {};
  const { url } = await serve(t, pages(site));
  const on = (html, steps, rest) => {
    site["/"] = `<!doctype html>${html}`;
    return pi.probe("errors", url, { steps, ...rest });
  };
  const passes = async (...args) => {
    const { isError, text } = await on(...args);
    assert.equal(isError, false, text);
    return text;
  };
  const hits = (text) => text.match(/(?<=\] hit ).*/g) ?? [];

  await t.test("the exact match is used, and a guess is refused with the matches", async () => {
    const html = button("Delete all orders") + button("Delete", "hidden", "hidden") + button("Delete");
    const steps = [step("click", "text=Delete"), step("click", "button:has-text('delete')")];
    assert.match(await passes(html, steps), /2 console errors.*2 times\] hit Delete\n/s);
    const twice = await on(html + button("Delete", "second"), steps);
    assert.deepEqual([twice.isError, hits(twice.text)], [true, []]);
    assert.match(twice.text, /3 elements match.*nth=0 <button> Delete all orders\nnth=1 <button> Delete\n/s);
    assert.deepEqual(hits(await passes(html + button("Delete", "2"), [step("click", "text=Delete >> nth=2")])), ["2"]);
    const hidden = await on(button("Delete all") + button("Delete", "no", "hidden"), steps);
    assert.match(hidden.text, /no errors.*the exact match is hidden/s);
    assert.match(await passes(button("Delete all"), [steps[0]]), /only partial one.*Step 1: Delete all/s);
  });
  await t.test("frames, nested frames and shadow roots are reached, and hidden frames are not", async () => {
    site["/inner"] = `<div><template shadowrootmode="open">${button("Pay")}</template></div>`;
    site["/outer"] = `<iframe srcdoc="<iframe src='/inner'></iframe>"></iframe>`;
    const html = `<iframe src="/outer" height=400 width=500></iframe><iframe hidden src="/inner"></iframe>
      <p style="height:9000px"></p><iframe loading="lazy" src="/outer"></iframe>`;
    const text = await passes(html, [step("click", "text=Pay"), step("expect", "div", "Pay")], { outline: true });
    assert.deepEqual(hits(text), ["Pay"]);
    assert.match(text, /Focus: button "Pay"/);
  });
  await t.test("hover, scroll and both kinds of drag", async () => {
    const html = `<style>p{height:40px} #tip{display:none} #menu:hover #tip{display:block}</style>
      <div id=menu>Menu<b id=tip>Tip</b></div>
      <p id=card draggable=true ondragstart="event.dataTransfer.setData('text','card')">Card</p>
      <p id=bin ondragover="event.preventDefault()" ondrop="textContent=event.dataTransfer.getData('text')">Bin</p>
      <p id=knob onpointerdown="window.moves=0">Knob</p>
      <p id=slot onpointerup="textContent=moves>3?'slid':'jumped'">Slot</p>
      <div id=pane style="height:50px;overflow:auto" onscroll="out.textContent='pane '+scrollTop"><p style="height:500px"></div>
      <p id=out></p><p style="height:3000px"></p><p id=end>End</p>
      <script>onpointermove=()=>window.moves++; onscroll=()=>end.textContent=scrollY>2000?'far':'near'</script>`;
    await passes(html, [
      ...[step("hover", "#menu"), step("expect", "#tip", "Tip")],
      ...[step("drag", "#card", "#bin"), step("expect", "#bin", "card")],
      ...[step("drag", "#knob", "#slot"), step("expect", "#slot", "slid")],
      ...[step("scroll", "#pane", "120"), step("expect", "#out", "pane 120")],
      ...[step("scroll", "#end"), step("expect", "#end", "far")],
      ...[step("scroll", undefined, "top"), step("expect", "#end", "near")],
    ]);
  });
  await t.test("upload reaches a hidden input and a chooser, with project files only", async () => {
    writeFiles(pi.cwd, { "a.csv": "one", "b.csv": "two", ".env": "A=b", "../outside.csv": "x" });
    const html = `<input hidden type=file onchange="files[0].text().then((it) => out.textContent = files[0].name + it)">
      <button onclick="document.querySelector('input').click()">Pick</button><p id=out></p>`;
    await passes(html, [
      ...[step("upload", "input", "a.csv"), step("expect", "#out", "a.csvone")],
      ...[step("upload", "text=Pick", "b.csv"), step("expect", "#out", "b.csvtwo")],
    ]);
    const refusals = { ".env": /secret file/, "../outside.csv": /not a file of the project/, none: /does not exist/ };
    for (const [file, why] of Object.entries(refusals))
      assert.match((await on(html, [step("upload", "input", file)])).text, why);
  });
  await t.test("expect waits, and a false one shows what is there", async () => {
    const html = `<p id=sum>Total: 1</p><button onclick="setTimeout(() => sum.textContent = 'Total: 2', 300)">Go</button>`;
    const steps = [step("click", "button"), step("expect", "#sum", "Total: 2"), step("expect", "#sum", "Total: 3")];
    const { isError, text } = await on(html, steps);
    assert.equal(isError, true);
    assert.match(text, /Step 3 \(expect #sum\) failed: no match holds "Total: 3".*<p> Total: 2/s);
    assert.match((await on(html, [{ ...steps[1], text: "x" }])).text, /`text`|"text"|\.text/);
  });
  await t.test("neither a part of a number nor a faded toast satisfies an expect", async () => {
    for (const text of ["0 items", "Total: 1", "Total: 1,2", "250.5"])
      assert.equal(holds("10 items. Total: 1,250.50", text), false, text);
    for (const text of ["", "10", "2 item", "Total: 3", "Oar"])
      assert.ok(holds("12 items, 2 items 10Oars Total: 3.", text), text);
    const html = `<div style="opacity:0"><input type=checkbox checked><p>Saved</p></div>`;
    const { text } = await on(html, [step("expect", "input:checked"), step("expect", "text=Saved")]);
    assert.match(text, /Step 2 .*fully transparent/);
  });
  await t.test("a part of a word is no match, in a value or in a selector", async () => {
    for (const text of ["active", "ACTIVE", "5"]) assert.equal(holds("inactive INACTIVE -5", text), false, text);
    for (const text of ["Oar", "(a.b)", "7", "保存"]) assert.ok(holds("ItemOar (a.b) APP-7 已保存", text), text);
    assert.match((await on("<p>Unsaved</p>", [step("expect", "text=Saved")])).text, /no match holds that text/);
    const { isError, text } = await on(button("Undelete"), [step("click", "text=Delete")]);
    assert.deepEqual([isError, hits(text)], [true, []]);
  });
  await t.test(
    "expect reads what is drawn: shadow roots and slots, and nothing faded, folded or slid away",
    async () => {
      const html = `<main>One<x-a><template shadowrootmode=open> two <slot></slot></template>three</x-a>
      <p style="text-transform:uppercase">Four</p>is<b style="margin:4px">five</b>, $<b style="margin:4px">6</b>
      <p style="opacity:0">no</p><div style="height:0;overflow:hidden"><p>no</p></div><details><summary></summary>no</details>
      <p style="position:fixed;left:0;translate:-110%">no</p></main>`;
      const steps = ["One two three", "Four", "FOUR", "five", "no"].map((it) => step("expect", "main", it));
      assert.match((await on(html, steps)).text, /Step 5 .*<main> One two three Four is five, \$6\n/s);
    },
  );
  await t.test("a label picks its select's option, and a quote may stand in a text", async () => {
    const html = `<label for=c>Colour</label><select id=c><option>Red<option>Green</select>
      <iframe src="data:text/html,<button>Don't save all</button><button>Don't save</button>"></iframe>`;
    const steps = [step("fill", "text=Colour", "Green"), step("expect", "#c", "Green")];
    await passes(html, [...steps, step("click", `button:has-text("Don't save")`)]);
  });
  await t.test("what is thrown is spelt out, once", async () => {
    const text = await passes(`<script>
      Promise.reject(new (class Refusal { body = { a: 1 } })());
      Promise.reject(Object.assign(Object.create(null), { z: 1 }));
      Promise.reject(new Error("outer", { cause: new Error("inner") }));
      Promise.reject("words");
      console.error(new Proxy({ a: { b: 1 } }, {}));
      console.error(new CloseEvent("close", { code: 1006 }));</script>`);
    assert.match(text, /4 uncaught exceptions, 2 console errors/);
    const parts = ["{body: {a: 1}}", "{z: 1}", "Error: outer {cause: Error: inner}", "words", "{a: {b: 1}}"];
    for (const part of [...parts, 'CloseEvent {type: "close", code: 1006}'])
      assert.ok(text.includes(`] ${part}`), text);
  });
  await t.test("fullPage scrolls an app's pane, and a picture that got the app's page is missing", async () => {
    site["/logo.png"] = "<p>The app</p>";
    const html = `<body style="margin:0"><main style="height:100vh;overflow:auto"><p style="height:5000px"></p><img id=logo>
      <script>new IntersectionObserver(([it]) => it.isIntersecting && (logo.src = "/logo.png")).observe(logo)</script>`;
    assert.match(await passes(html, [], { fullPage: true }), /1 failed request.*logo.png got a web page/s);
  });
  await t.test("a new tab is named with its errors, also if it redirects or closes", async () => {
    site["/hop"] = (_, response) => response.writeHead(302, { location: "/bad" }).end();
    site["/bad"] = "<script>throw new Error('in the tab')</script>";
    site["/brief"] = "<script>console.error('bye'); setTimeout(close, 200)</script>";
    const html = `<a href="/hop" target=_blank>A</a><button onclick="window.open('/brief')">B</button>`;
    const text = await passes(html, [step("click", "button"), step("click", "a")]);
    assert.match(text, /2 new tabs.*\/brief \(closed again\)/s);
    assert.match(text, /In the new tab \S+\/bad: Error: in the tab.*In the new tab \S+\/brief: bye/s);
    site["/slow"] = (_, response) => setTimeout(() => response.writeHead(500).end("no report"), 400);
    const late = `<button onclick="setTimeout(() => window.open('/slow'), 300)">B</button>`;
    assert.match(await passes(late, [step("click", "button")]), /\/slow answered 500.*1 new tab/s);
  });
  await t.test("fullPage loads lazy images, frames and what waits to be seen", async () => {
    site["/lazy"] = '<p style="height:9000px"></p><img loading="lazy" src="/deep.png">';
    const html = `<p style="height:9000px"></p><img loading="lazy" src="/far.png"><iframe loading="lazy" src="/lazy"></iframe>
      <p id=end>End</p><script>new IntersectionObserver(([it]) => it.isIntersecting && fetch("/more")).observe(end)</script>`;
    const missing = (await passes(html, [], { fullPage: true })).match(/\/[\w.]+(?= answered 404)/g);
    assert.deepEqual(missing.sort(), ["/deep.png", "/far.png", "/more"]);
  });
  await t.test("fullPage rests on each screen for a script that waits until the scrolling stops", async () => {
    const html = `${["a", "b"].map((id) => `<p style="height:2000px"></p><img id=${id}>`).join("")}<p style="height:2000px"></p>
      <script>const inView = ({ top }) => top >= 0 && top <= innerHeight;
      const load = () => [a, b].forEach((it) => inView(it.getBoundingClientRect()) && (it.src = it.id + ".png"));
      onscroll = () => (clearTimeout(window.timer), (window.timer = setTimeout(load, 250)))</script>`;
    const missing = (await passes(html, [], { fullPage: true })).match(/\/[\w.]+(?= answered 404)/g);
    assert.deepEqual(missing?.sort(), ["/a.png", "/b.png"]);
  });
  await t.test("a text that picks a row is no part of a longer number either", async () => {
    const rows = (...all) =>
      `<table>${all.map((it) => `<tr><td>Order ${it}<td>5<td>${button("Go", it)}`).join("")}</table>`;
    const selectors = [
      'tr:has-text("Order 1") button',
      "tr:has(td:has-text('order 1')) >> text=Go",
      "text=Order 1 >> .. >> button",
      'td:text("Order 1") ~ td button',
    ];
    const steps = selectors.map((it) => step("click", it));
    assert.deepEqual([...new Set(hits(await passes(rows(12, 1), steps)))], ["1"]);
    const lone = await on(rows(12), [steps[0]]);
    assert.deepEqual([lone.isError, hits(lone.text)], [true, []]);
    const others = ['tr:not(:has-text("Order 3")) button', 'a:has-text("Order 1"), button'].map((it) =>
      step("click", it),
    );
    assert.deepEqual(hits(await passes(rows(12, 34), [others[0]])), ["12"]);
    assert.deepEqual(hits(await passes(rows(12), [others[1]])), ["12"]);
  });
  await t.test(
    "a logged secret is masked, also in nested JSON and where only the browser's preview is left",
    async () => {
      const log = `console.error({ user: "ann", password: "hunter2secret", tries: 3 });
      console.error("Sent %o", { sent: JSON.stringify({ body: JSON.stringify({ password: "hunter2secret" }) }) });
      console.error({ token: "k8Jd92hfLq0zXc7Vb1Nm".repeat(9), secret: "hunter2secret" });`;
      site["/next"] = "<p>Next</p>";
      for (const script of [
        log,
        `${log} location = "/next"`,
        `for (let at = 0; at < 200; at++) console.error({}); ${log}`,
      ]) {
        const text = await passes(`<script>${script}</script>`);
        assert.ok(text.includes('{user: "ann", password: "[masked secret]", tries: 3}'), text);
        assert.doesNotMatch(text, /hunter2|k8Jd92/);
      }
    },
  );
  await t.test("logged objects are spelt out, within a bound", async () => {
    const text = await passes(`<script>
      console.error({ status: 422, body: { errors: [{ field: "email" }] } });
      const loop = { map: new Map([["k", new Set([1])]]), error: new TypeError("inner") }; loop.self = loop;
      console.error("Saving %o", loop);
      console.error(Object.assign(new Error("outer", { cause: { code: 7 } }), { status: 500 }));
      console.error(Array.from({ length: 1e5 }, (_, at) => at));</script>`);
    for (const part of [
      '{status: 422, body: {errors: [{field: "email"}]}}',
      'Saving {map: Map {"k" => Set {1}}, error: TypeError: inner, self: [circular]}',
      "Error: outer {status: 500, cause: {code: 7}}\n    at ",
      "48, 49, …]",
    ])
      assert.ok(text.includes(part), text);
  });
  await t.test("dialogs, the colour scheme, the outline and the kept tab", async () => {
    const html = `<h1>Cart</h1><table><tr><td><label>Pin <input type=password></label></table><input aria-label=Name>
      <button onclick="textContent = confirm('Sure?') + ' ' + matchMedia('(prefers-color-scheme: dark)').matches">Go</button>
      ${"<p>A long line of the page</p>".repeat(500)}`;
    const steps = [step("fill", "[type=password]", "plain words"), step("click", "button")];
    const text = await passes(html, steps, { dialogs: "accept", colorScheme: "dark", outline: true, keep: true });
    assert.match(text, /accepted, as by OK.*Focus: button "true true"\nheading "Cart" \[level=1\].*did not fit/s);
    assert.ok(!text.includes("plain words") && text.length < 7000, text);
    const next = await pi.probe("snap", undefined, { steps: [step("expect", "button", "true")], viewport: "400x300" });
    assert.deepEqual([next.isError, sizesIn(next), /Dialogs/.test(next.text)], [false, ["400x300"], false]);
    assert.match((await pi.probe("errors")).text, /no local URL/);
    assert.match(await passes("<p>Hi</p>", [], { outline: true }), /Focus: nothing\nparagraph: Hi/);
  });
});
