// The documented rules that the stand-ins for Anthropic's and OpenAI's own APIs share, and the server that applies them.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import type { ModelRequest, Reply, ScriptedModel } from "./model.ts";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export interface Limits {
  /** A larger request gets a 413 that states no limit. */
  maxBytes?: number;
}

export interface StrictModel extends ScriptedModel {
  /** Why each request that broke a rule was refused. */
  violations: string[];
}

export interface Api {
  read(raw: string, headers: IncomingHttpHeaders): ModelRequest;
  /** Gives a response's events, or a reply that is an error or silence. It throws if the request breaks a rule. */
  answer(request: ModelRequest): Promise<{ type: string }[] | Reply>;
}

export interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean | Schema;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  $ref?: string;
}

export function demand(holds: unknown, message: string): void {
  if (!holds) throw new Error(message);
}

/** What the most demanding providers ask of any tool: a plain object at the top, a type on each node, items in each array. */
export function checkTool(name: string, schema: Schema, strict = false): void {
  demand(/^[\w-]{1,64}$/.test(name), `${name}: invalid tool name`);
  const plain = schema.type === "object" && !schema.anyOf && !schema.oneOf && !schema.allOf;
  demand(plain, `${name}: the schema must be an object, with no anyOf, oneOf or allOf at the top`);
  const check = (node: Schema, path: string): void => {
    const { type, properties = {}, required = [], items } = node;
    const branches = [node.anyOf, node.oneOf, node.allOf].flatMap((it) => it ?? []);
    demand(type || node.$ref || branches.length > 0, `${path}: schema must have a 'type' key`);
    demand(items || ![type].flat().includes("array"), `${path}: array schema missing items`);
    demand(
      required.every((key) => key in properties),
      `${path}: a required property is not defined`,
    );
    if (strict && type === "object") demand(node.additionalProperties === false, `${path}: a strict object is closed`);
    for (const [key, property] of Object.entries(properties)) check(property, `${path}.${key}`);
    for (const part of items ? [items, ...branches] : branches) check(part, `${path}[]`);
  };
  check(schema, name);
}

export async function serve(api: Api, maxBytes: number): Promise<StrictModel> {
  const requests: ModelRequest[] = [];
  const violations: string[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const request = api.read(await readText(incoming), incoming.headers);
      requests.push(request);
      const tooLarge: Reply = { status: 413, text: "Request exceeds the maximum size" };
      const answer = request.bytes > maxBytes ? tooLarge : await api.answer(request);
      if (Array.isArray(answer)) {
        response.writeHead(200, { "content-type": "text/event-stream" });
        response.end(answer.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
      } else if (!answer.silent) refuse(response, answer);
    } catch (error) {
      violations.push(String(error));
      refuse(response, { text: String(error) });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, violations, close: () => server.close().closeAllConnections() };
}

function refuse(response: ServerResponse, { status = 400, text: message = "scripted error", headers }: Reply): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }));
}
