import assert from "node:assert/strict";
import { test } from "node:test";
import { MASK } from "../../lib/base/secrets/found.ts";
import { callTool } from "../../lib/work/gate/permit.ts";
import { generated, githubToken } from "../../test/support/secrets.ts";
import { openWeb, searchService, site } from "../../test/support/web.ts";
import { callFrom, isLane } from "../../test/support/workflow.ts";

const KNOWN = "blue/horse+77";

test("a secret is in no query or URL, and a signed link stays usable, in the conversation and in a lane", async (t) => {
  const signed = `/a?X-Amz-Credential=AKIA${generated(2, 16).toUpperCase()}%2F1&X-Amz-Signature=${generated(3, 40)}&token=${generated(4, 30)}`;
  const web = await site(t, { [signed]: [`See ${signed} with ${KNOWN}`, { "content-type": "text/plain" }] });
  const searches = await searchService(t, () => [{ results: [{ title: KNOWN, url: web.at(signed) }] }]);
  const pi = await openWeb(t, { features: ["web", "workflow"], env: { STRIPE_SECRET_KEY: KNOWN }, script: callFrom });
  const inLane = async (name, input) => {
    const script = `await agent(${JSON.stringify(JSON.stringify([name, input]))}, { tools: ["${name}"] })`;
    await callTool(pi.dock, "workflow", { script });
    return pi.requests.findLast(isLane).last;
  };
  const refused = [
    ["web_search", { query: `stripe ${KNOWN} invalid` }],
    ["web_search", { query: "tides", domains: [`${githubToken(1)}.test`] }],
    ["fetch_url", { url: web.at(`/?k=${encodeURIComponent(KNOWN)}`) }],
    ["fetch_url", { url: web.at(`/${githubToken(1).replace("_", "%5F")}`) }],
  ];
  for (const { text } of await pi.callTools(...refused)) assert.match(text, /^Nothing was sent: the (query|URL) holds/);
  // A lane's task is masked, so its model has to come by the secret in another way.
  pi.world.script = ({ turn, last }) => (turn === 0 ? { calls: refused } : last);
  await callTool(pi.dock, "workflow", { script: 'await agent("go", { tools: ["web_search", "fetch_url"] })' });
  assert.equal(JSON.stringify(pi.requests.findLast(isLane).messages).match(/Nothing was sent/g).length, 4);
  assert.deepEqual([searches, web.seen], [[], []]);

  const allowed = [
    ["web_search", { query: "tides" }],
    ["fetch_url", { url: web.at(signed) }],
  ];
  const texts = (await pi.callTools(...allowed)).map(({ text }) => text);
  pi.world.script = callFrom;
  texts.push(await inLane(...allowed[0]));
  for (const text of texts) assert.ok(text.includes(signed) && text.includes(MASK) && !text.includes(KNOWN), text);
});
