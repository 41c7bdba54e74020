import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { openSession } from "../../../test/support/session.ts";
import { makeWorld, writeFiles } from "../../../test/support/world.ts";
import { isInside } from "../../base/paths.ts";
import { bubblewrapArguments } from "./bubblewrap.ts";
import { serviceSockets } from "./places.ts";
import { accessTo, layersOf } from "./policy.ts";
import { seatbeltArguments } from "./seatbelt.ts";

test("for any nesting of folders, bubblewrap allows what the gate allows", async (t) => {
  const { home } = await makeWorld(t, { committed: null });
  const folders = ["a", "a/b c", "a/b c/--d", "a/b c/--d/é", "ab"].map((name) => join(home, name));
  for (const folder of folders) writeFiles(folder, { f: "" });
  const some = fc.subarray(folders, { maxLength: 3 });
  const probe =
    'for d; do if (: >> "$d/f"); then echo write; elif cat "$d/f"; then echo read; else echo none; fi; done';
  const property = fc.property(fc.record({ writable: some, readable: some, hidden: some }), (paths) => {
    const policy = { ...paths, sockets: [], network: true };
    const args = [...bubblewrapArguments(policy, "/"), "sh", "-c", probe, "sh", ...folders];
    const seen = spawnSync("bwrap", args, { encoding: "utf8" }).stdout.trim().split("\n");
    assert.deepEqual(
      seen,
      folders.map((folder) => accessTo(layersOf(policy), folder)),
    );
  });
  await fc.assert(property, { seed: 4, numRuns: 60 });
});

test("Seatbelt gets deeper rules later, and paths only as parameters", () => {
  const policy = { writable: ['/h/p")'], readable: ['/h/p")/.pi'], hidden: ["/h"], sockets: [], network: false };
  const [, profile, ...rest] = seatbeltArguments(policy);
  assert.match(profile, /deny file-read-data.*"P0".*allow file-read-data file-write\*.*"P1".*deny file-write\*.*"P2"/s);
  assert.match(profile, /\(deny network\*\)$/);
  assert.doesNotMatch(profile, /\/h/);
  assert.deepEqual(rest.slice(0, 6), ["-D", "P0=/h", "-D", 'P1=/h/p")', "-D", 'P2=/h/p")/.pi']);
});

test("Seatbelt closes the container engines' sockets in home, and with no network the agents' too", async (t) => {
  const env = { DOCKER_HOST: "unix:///srv/made-up/engine.sock", SSH_AUTH_SOCK: "/srv/made-up/agent" };
  const { home } = await openSession(t, { features: [], env });
  const isClosed = (network) => (socket) => {
    const policy = { writable: [home], readable: [], hidden: [], sockets: serviceSockets(network), network };
    const [, profile, ...rest] = seatbeltArguments(policy);
    const rules = [...profile.matchAll(/^\(deny network-outbound file-write\* \(subpath \(param "(P\d+)"/gm)];
    const closed = rules.map(([, name]) => rest.find((it) => it.startsWith(`${name}=`)).slice(name.length + 1));
    return closed.some((path) => isInside(path, socket.replace("~", home)));
  };
  const engines = [
    ...["~/.docker/run/docker.sock", "~/Library/Containers/com.docker.docker/Data/docker.raw.sock"],
    ...["~/.colima/default/docker.sock", "~/.orbstack/run/docker.sock", "~/.rd/docker.sock"],
    ...["~/.local/share/containers/podman/machine/qemu/podman.sock", "/srv/made-up/engine.sock"],
  ];
  const agents = ["/srv/made-up/agent", "~/.gnupg/S.gpg-agent"];
  const all = [...engines, ...agents, "~/.orbstack/bin/docker", "~/project/app.sock"];
  assert.deepEqual(all.filter(isClosed(true)), engines);
  assert.deepEqual(all.filter(isClosed(false)), [...engines, ...agents]);
});
