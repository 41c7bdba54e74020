import assert from "node:assert/strict";
import { test } from "node:test";
import { Type } from "typebox";
import { openSession } from "../../test/support/session.ts";

test("/drydock shows version, features, needs, settings errors and lost names, and calls no model [quick]", async (t) => {
  const stranger = (api) => {
    api.registerTool({ name: "swarm", label: "", description: "theirs", parameters: Type.Object({}), execute() {} });
  };
  const settings = { drydock: { colour: 1, swarm: { model: "gone/model-x" } } };
  const pi = await openSession(t, { settings, before: [stranger] });
  assert.equal(pi.screen.notices.length, 1);
  assert.match(pi.screen.notices[0].text, /drydock\.colour is not a setting.*\n.*The tool swarm is taken by/);
  const shown = await pi.command("/drydock");
  assert.match(shown, /^pi-drydock \d+\.\d+\.\d+ on pi \d+\.\d+/);
  assert.match(shown, /Still to set up:\n +swarm needs a model\. Unknown model "gone\/model-x"/);
  const rows = shown.match(/Features on:\n(.*?)\n\S/s)[1].split("\n");
  assert.equal(new Set(rows.map((row) => row.match(/^ +\S+ +/)[0].length)).size, 1, "one column");
  assert.deepEqual(
    rows.filter((row) => row.length > 78),
    [],
  );
  assert.match(shown, /settings\.json:1: drydock\.colour.*Names taken.*The tool swarm/s);
  assert.equal(pi.requests.length, 0);
});

test("/drydock names the features that are off", async (t) => {
  const pi = await openSession(t, { features: ["drydock"] });
  assert.match(await pi.command("/drydock"), /Features off .*swarm/);
});
