// Pure functions only: no address here is ever contacted or looked up.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { isAllowedHost, parseUrl, whyNotPublic } from "./address.ts";

const why = (host, resolved) => whyNotPublic(parseUrl(`http://${host}/`), resolved);

test("each closed range is refused by its name, as a literal and among a name's addresses", () => {
  const ranges = {
    loopback: "127.0.0.1 127.255.0.9 ::1 ::ffff:7f00:1 64:ff9b::7f00:1",
    private: "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 fc00::1 fd12::1 ::ffff:10.0.0.1",
    "link-local": "169.254.1.1 fe80::1 64:ff9b::a9fe:101",
    reserved: `0.0.0.0 0.1.2.3 192.0.0.1 192.0.2.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
      :: ::7f00:1 ff02::1 fec0::1 2001:db8::1 2001::1 2002:7f00:1:: 64:ff9b:1::1 100::1 4000::1`,
  };
  for (const [range, addresses] of Object.entries(ranges)) {
    for (const address of addresses.split(/\s+/)) {
      assert.equal(why(address.includes(":") ? `[${address}]` : address), `it is a ${range} address`, address);
      assert.equal(why("a.example", ["8.8.8.8", address]), `it resolves to a ${range} address`, address);
    }
  }
  for (const host of ["8.8.8.8", "172.32.0.1", "[2606:4700::1]", "[64:ff9b::808:808]", "a.example", "local.example"]) {
    assert.equal(why(host, ["8.8.8.8"]), undefined, host);
  }
  for (const host of ["localhost", "LocalHost.", "a.localhost", "wiki", "db.internal", "nas.local", "wiki.corp"]) {
    assert.equal(why(host), "it is a local name", host);
  }
});

test("no spelling of an address changes the answer", async () => {
  const byte = fc.nat(255);
  const property = fc.asyncProperty(
    fc.tuple(fc.oneof(fc.constantFrom(0, 10, 127, 240), byte), byte, byte, byte),
    (bytes) => {
      const dotted = bytes.join(".");
      const number = bytes.reduce((sum, it) => sum * 256 + it);
      const spellings = [
        ...[`${number}`, `0x${number.toString(16)}`, `${dotted}.`, `[::ffff:${dotted}]`],
        `${bytes[0]}.${number % 2 ** 24}`,
        bytes.map((it) => `0${it.toString(8)}`).join("."),
        dotted.replace(/\d/g, "%3$&"),
        dotted.replace(/\d/g, (digit) => String.fromCharCode(0xff10 + Number(digit))).replaceAll(".", "。"),
      ];
      for (const spelling of spellings) assert.equal(why(spelling), why(dotted), spelling);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 300 });
});

test("a URL is http(s) without credentials, however it was pasted", () => {
  assert.equal(parseUrl(" <HTTPS://A.example/b> ").href, "https://a.example/b");
  assert.equal(parseUrl("a.example:8443/b").href, "https://a.example:8443/b");
  for (const url of ["file:///a", "ftp://a.example", "data:,a"]) assert.throws(() => parseUrl(url), /Only http/);
  for (const url of ["", "/docs/a.md", "http://", "two words"]) assert.throws(() => parseUrl(url), /not a valid URL/);
  assert.throws(() => parseUrl("https://me:hunter2@a.example"), /^(?!.*hunter2).*password is refused/);
  assert.throws(() => parseUrl(`https://a.example/${"a".repeat(9000)}`), /over 8192/);
});

test("allowHosts admits the named hosts and no others", () => {
  const admitted = (url) =>
    isAllowedHost(new URL(url), [" Wiki.Corp ", "localhost:3000", "*.lab.test", "::1", "http://b.test:80/x", ""]);
  const yes =
    "https://wiki.corp:8/ http://wiki.corp./ http://localhost:3000 http://a.lab.test http://[::1]:9 http://b.test";
  const no =
    "http://a.wiki.corp http://wiki.corp.test http://localhost http://xlab.test http://lab.test https://b.test";
  for (const url of yes.split(" ")) assert.ok(admitted(url), url);
  for (const url of no.split(" ")) assert.ok(!admitted(url), url);
});
