// The real `pi-drydock-acp`, driven by the SDK's client. All that it prints is checked against the protocol's schema.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough, Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";
import Ajv from "ajv/dist/2020.js";
import { PACKAGE } from "./world.ts";

export const ACP = join(PACKAGE, "bin/pi-drydock-acp.mjs");
export const FORMS = { elicitation: { form: {} } };

const schema = JSON.parse(
  readFileSync(new URL(import.meta.resolve("@agentclientprotocol/sdk/schema/v1/schema.json")), "utf8"),
);
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema({ $defs: schema.$defs }, "acp");

function faultIn(method, part, value) {
  const [name] = Object.entries(schema.$defs).find(([key, it]) => it["x-method"] === method && part.test(key));
  return ajv.validate(`acp#/$defs/${name}`, value) ? [] : [`${name}: ${JSON.stringify(value)}`];
}

/** An answer to a permission request: the option whose name matches. */
export const pick = (name) => (request) => ({
  outcome: { outcome: "selected", optionId: request.options.find((it) => name.test(it.name)).optionId },
});

/** `editor.permit` and `editor.fill` play the user, and may be replaced at any time. */
export async function startEditor(
  world,
  { capabilities = {}, clientInfo, program = ACP, args = [], env = world.env } = {},
) {
  const child = spawn(world.runtime ?? process.execPath, [program, ...args], { cwd: world.home, env });
  const exited = once(child, "exit");
  const editor = { child, exited, wire: [], asked: [], forms: [], stderr: "", permit: pick(/^(Allow once|Approve)/) };
  const [methods, faults, sent] = [new Map(), [], new PassThrough()];
  child.stderr.on("data", (text) => {
    editor.stderr += text;
  });
  sent.pipe(child.stdin.on("error", () => {}));
  createInterface({ input: sent }).on("line", (line) => {
    const { id, method } = JSON.parse(line);
    if (method) methods.set(id, method);
  });
  const lines = new PassThrough();
  createInterface({ input: child.stdout })
    .on("line", (line) => {
      const message = JSON.parse(line);
      editor.wire.push(message);
      if (message.method) faults.push(...faultIn(message.method, /(Request|Notification)$/, message.params));
      else if ("result" in message) faults.push(...faultIn(methods.get(message.id), /Response$/, message.result));
      else if (!ajv.validate("acp#/$defs/Error", message.error)) faults.push(line);
      if (message.jsonrpc !== "2.0") faults.push(line);
      if (message.method || methods.has(message.id)) lines.write(`${line}\n`);
    })
    .on("close", () => lines.end());
  const { agent } = client()
    .onNotification("session/update", () => {})
    .onRequest("session/request_permission", ({ params }) => editor.asked.push(params) && editor.permit(params))
    .onRequest("elicitation/create", ({ params }) => editor.forms.push(params) && editor.fill(params))
    .connect(ndJsonStream(Writable.toWeb(sent), Readable.toWeb(lines)));
  editor.stop = () => {
    child.stdin.end();
    return exited;
  };
  world.cleanup(editor.stop);
  world.checks.push(() => assert.deepEqual(faults, []));

  editor.request = (method, params) => agent.request(method, params);
  const threadOf = (sessionId, opened) => {
    const updates = (kind, from = 0) =>
      editor.wire
        .slice(from)
        .filter(({ method, params }) => method === "session/update" && params.sessionId === sessionId)
        .map(({ params }) => params.update)
        .filter((update) => !kind || update.sessionUpdate === kind);
    const text = (from) =>
      updates("agent_message_chunk", from)
        .map(({ content }) => content.text)
        .join("")
        .trim();
    return {
      ...opened,
      sessionId,
      updates,
      text,
      /** Gives the stop reason, and what was said on the way. */
      async prompt(given) {
        const from = editor.wire.length;
        const prompt = typeof given === "string" ? [{ type: "text", text: given }] : given;
        return { ...(await agent.request("session/prompt", { sessionId, prompt })), text: text(from) };
      },
      cancel: () => agent.notify("session/cancel", { sessionId }),
      set: (configId, value) => agent.request("session/set_config_option", { sessionId, configId, value }),
    };
  };
  editor.open = async (params) => {
    const opened = await agent.request("session/new", { cwd: world.cwd, mcpServers: [], ...params });
    return threadOf(opened.sessionId, opened);
  };
  editor.load = async (sessionId, { method = "session/load", cwd = world.cwd } = {}) =>
    threadOf(sessionId, await agent.request(method, { sessionId, cwd, mcpServers: [] }));
  editor.about = await agent.request("initialize", {
    protocolVersion: 1,
    clientCapabilities: capabilities,
    clientInfo,
  });
  return editor;
}
