import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { printPi, rpcPi, runPi, terminalPi, WITH_PACKAGE } from "./support/pi.ts";
import { alive, call, makeWorld, pidIn, until } from "./support/world.ts";

const job = (command) => (request) =>
  request.turn === 0 ? call("bash", { command, yield_time_ms: 250 }) : `I read: ${request.last}`;

test("print and JSON mode wait for a job, and the model sees its result", async (t) => {
  const world = await makeWorld(t, { script: job("sleep 1; echo built") });
  assert.match((await printPi(world, "go")).stdout, /^I read: Background job-\w+ exited with code 0.*built/s);
  assert.match((await runPi(world, [...WITH_PACKAGE, "--mode", "json", "go"])).stdout, /I read: Background/);
});

test("print mode stops a job at its limit, and tells the model why", async (t) => {
  const world = await makeWorld(t, {
    script: job("sleep 99"),
    settings: { drydock: { bash: { printWaitSeconds: 1 } } },
  });
  assert.match((await printPi(world, "go")).stdout, /was stopped: pi had waited 1s.*printWaitSeconds/);
});

test("a job that ignores TERM is gone within 2 s of pi's SIGKILL", async (t) => {
  const world = await makeWorld(t, { script: job("trap '' TERM; sleep 99 & echo $! > pid; wait") });
  const pi = rpcPi(world);
  await pi.prompt("go");
  const pid = await pidIn(join(world.cwd, "pid"));
  await pi.kill();
  await until(() => !alive(pid), "the job to end", 2000);
});

test("a built-in tool that the user left out stays out when ours replaces it", async (t) => {
  for (const [args, settings] of [
    [["--tools", "read"]],
    [["--no-builtin-tools"]],
    [[], { defaultTools: ["-bash", "-edit"] }],
  ]) {
    const world = await makeWorld(t, { settings });
    await printPi(world, ...args, "go");
    assert.deepEqual(
      world.requests[0].tools.filter((name) => name === "bash" || name === "edit"),
      [],
      `${args}`,
    );
  }
});

for (const columns of [80, 40]) {
  test(`at ${columns} columns a short call shows its output, a job takes one row, and its result appears`, async (t) => {
    const calls = [
      ["bash", { command: "echo quick" }],
      [
        "bash",
        {
          command: "echo early; until [ -e go ]; do sleep 0.1; done; seq 9; echo late",
          title: "build",
          yield_time_ms: 250,
        },
      ],
    ];
    const world = await makeWorld(t, { script: ({ turn }) => (turn === 0 ? { calls } : `reply ${turn}`) });
    const pi = await terminalPi(world, { columns, rows: 30 });
    pi.enter("go");
    const screen = await pi.sees(
      /\$ echo quick\s+quick.*job-\w+ started · build.*reply 1.*1 job running \(see \/ps\) · build \d+s/s,
    );
    assert.doesNotMatch(screen, /early/);
    world.write({ go: "" });
    assert.doesNotMatch(await pi.sees(/exited with code 0.*6 earlier lines.*9\s+late.*reply 2/s), /1 job/);
  });
}
