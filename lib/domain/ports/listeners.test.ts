import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { findProgram } from "../../host/programs.ts";
import { listeners } from "./listeners.ts";
import { fromLsof, parseLsof } from "./lsof.ts";
import { parseProcNet } from "./proc.ts";

test("/proc tables give listening sockets only, in both families", () => {
  const row = (local, state) => `  0: ${local} 00000000:0000 ${state} 0:0 00:0 0 1000 0 77 1`;
  const rows = [row("0100007F:1435", "0A"), row("0100007F:1436", "01"), row(`${"0".repeat(24)}01000000:0050`, "0A")];
  assert.deepEqual(parseProcNet(rows.join("\n")), [
    { port: 5173, address: "127.0.0.1", inode: "77" },
    { port: 80, address: "::1", inode: "77" },
  ]);
});

test("lsof's fields give each socket once", () => {
  assert.deepEqual(parseLsof("p7\nf3\ntIPv6\nn*:80\nf4\ntIPv6\nn*:80\np9\nf3\ntIPv6\nn[::1]:81\nf5\ntIPv4\nn*:82\n"), [
    { port: 80, address: "::", pid: 7 },
    { port: 81, address: "::1", pid: 9 },
    { port: 82, address: "0.0.0.0", pid: 9 },
  ]);
});

test("a real socket is found with its owner, and lsof agrees", async (t) => {
  const server = createServer().listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const expected = [[server.address().port, "127.0.0.1", process.pid, process.cwd(), true]];
  const facts = (found) => found.map((it) => [it.port, it.address, it.pid, it.cwd, it.command.includes("node")]);
  assert.deepEqual(facts(await listeners([process.pid])), expected);
  if (!(await findProgram("lsof"))) return t.skip("lsof is not installed");
  assert.deepEqual(facts(await fromLsof([process.pid])), expected);
});
