// A world whose script is served by a stand-in for a provider's own API. A request that breaks a rule fails the test.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startAnthropic } from "../../scripts/scripted/anthropic.ts";
import { startOpenAi } from "../../scripts/scripted/openai.ts";
import { makeWorld, writeFiles } from "./world.ts";

const STARTS = { "anthropic-messages": startAnthropic, "openai-responses": startOpenAi };
export const APIS = Object.keys(STARTS);

/** Options beyond those of `makeWorld`: `maxBytes`, `model` for more of each model's entry, and the `provider`'s id. */
export async function providerWorld(t, api, { maxBytes, model, provider = "scripted", settings, ...options } = {}) {
  const world = await makeWorld(t, { ...options, settings: { defaultProvider: provider, ...settings } });
  const server = await STARTS[api]((request) => world.script(request), { maxBytes });
  world.cleanup(server.close);
  world.checks.push(() => assert.deepEqual(server.violations, []));
  const { scripted } = JSON.parse(readFileSync(join(world.agentDir, "models.json"), "utf8")).providers;
  const models = scripted.models.map((it) => ({ ...it, reasoning: true, input: ["text", "image"], ...model }));
  const providers = { [provider]: { ...scripted, api, baseUrl: server.url, models } };
  writeFiles(world.agentDir, { "models.json": JSON.stringify({ providers }) });
  return Object.assign(world, { requests: server.requests, server, modelUrl: server.url });
}
