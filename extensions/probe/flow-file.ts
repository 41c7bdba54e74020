// A saved flow's file: reading one that a person may have edited, and putting it into a call.
import { readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { describeSchema } from "../../lib/base/describe-schema.ts";
import { tryLstat } from "../../lib/base/paths.ts";
import { isRecord, type JsonSchema } from "../../lib/base/schema.ts";
import { listSome, messageOf, oneLine } from "../../lib/base/text.ts";
import { FLOWS, flowNames, flowPath } from "../../lib/domain/flows.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { httpUrl } from "./config.ts";
import { viewportOf } from "./picture.ts";
import { type Request, TOOL } from "./schema.ts";
import { slipInSteps } from "./steps.ts";

export const MAX_FLOW = { steps: 100, bytes: 256_000 };
export const SETTINGS = ["viewport", "colorScheme", "dialogs"] as const;

export type Flow = Pick<Request, "route" | "steps" | "waitFor" | (typeof SETTINGS)[number]>;

const { route, viewport, colorScheme, dialogs, steps, waitFor } = TOOL.parameters.properties;
const FILE = {
  type: "object",
  required: ["route", "steps"],
  properties: {
    version: { enum: [1] },
    description: { type: "string" },
    ...{ route, viewport, colorScheme, dialogs, waitFor },
    steps: { ...steps, maxItems: MAX_FLOW.steps },
  },
} as JsonSchema;

/** The first place where `value` departs from the schema, in words. */
function slipIn(schema: JsonSchema, value: unknown, place: string): string | undefined {
  const { properties, items, required = [], maxItems = 0 } = schema;
  if (properties && isRecord(value)) {
    const known = Object.keys(properties);
    const unknown = Object.keys(value).find((key) => !known.includes(key));
    if (unknown !== undefined)
      return `${place} has the unknown key \`${oneLine(unknown, 40)}\` (use ${known.join(", ")})`;
    const missing = required.find((key) => !(key in value));
    if (missing) return `${place} needs \`${missing}\``;
    const within = place === "it" ? "" : ` of ${place}`;
    return Object.entries(value)
      .map(([key, item]) => slipIn(properties[key] as JsonSchema, item, `\`${key}\`${within}`))
      .find(Boolean);
  }
  if (items && Array.isArray(value) && value.length <= maxItems)
    return value.map((item, at) => slipIn(items, item, `step ${at + 1}`)).find(Boolean);
  const fits = schema.enum ? schema.enum.includes(value) : schema.type === "string" && typeof value === "string";
  return fits ? undefined : `${place} must be ${describeSchema(schema)}`;
}

function parse(path: string): Flow {
  const stats = tryLstat(path);
  if (!stats?.isFile()) throw new Error("it is not a plain file.");
  if (stats.size > MAX_FLOW.bytes) throw new Error(`it is over the limit of ${MAX_FLOW.bytes / 1000} KB.`);
  let data: Flow & { version?: number; description?: string };
  try {
    data = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (cause) {
    throw new Error(`it is not JSON (${oneLine(messageOf(cause))}).`, { cause });
  }
  const slip = slipIn(FILE, data, "it");
  if (slip) throw new Error(`${slip}.`);
  const { version: _version, description: _description, ...flow } = data;
  const inSteps = flow.steps?.length ? slipInSteps(flow.steps) : "it has no steps.";
  if (inSteps) throw new Error(inSteps);
  viewportOf(flow.viewport);
  return flow;
}

export function readFlow(cwd: string, name: string): Flow {
  const path = flowPath(cwd, name);
  if (!tryLstat(path)) {
    const names = flowNames(cwd).map((it) => oneLine(it, 70));
    const others = names.length > 0 ? `The saved flows are ${listSome(names, 20)}.` : "None is saved yet.";
    throw new Error(`There is no flow ${name} in ${FLOWS}/. ${others} The probe's \`save\` makes one.`);
  }
  try {
    const flow = parse(path);
    // In the file an upload is named from the project's root, wherever pi was started.
    for (const step of flow.steps ?? [])
      if (step.action === "upload") step.value = `./${relative(cwd, resolve(dirname(path), "..", step.value ?? ""))}`;
    return flow;
  } catch (cause) {
    throw new Error(
      `${FLOWS}/${name}.json cannot be used: ${messageOf(cause)} Mend the file, or save the flow again.`,
      {
        cause,
      },
    );
  }
}

/**
 * Writes the flow's route and steps into the call itself, once. So the gate judges and shows them as if they had been
 * spelt out, and what runs is what was judged. Gives the error if the flow cannot be read.
 */
export function spellOutFlow(dock: Dock, request: Request, cwd: string): Error | undefined {
  const done = dock.service("probe-flows-spelt-out", () => new WeakMap<Request, Error | undefined>());
  if (!request.flow || done.has(request)) return done.get(request);
  try {
    const flow = readFlow(cwd, request.flow);
    const server = httpUrl(request.route ?? "");
    const isServerOnly = server?.pathname === "/" && !server.search && !server.hash && flow.route?.startsWith("/");
    request.route = isServerOnly ? server.href.slice(0, -1) + flow.route : request.route?.trim() || flow.route;
    const last = flow.waitFor && (request.steps?.length || request.waitFor) ? flow.waitFor : undefined;
    const between = last ? [{ action: "expect", selector: last } as const] : [];
    request.steps = [...(flow.steps ?? []), ...between, ...(request.steps ?? [])];
    for (const key of last ? SETTINGS : ([...SETTINGS, "waitFor"] as const))
      if (flow[key] && !request[key]) Object.assign(request, { [key]: flow[key] });
    done.set(request, undefined);
  } catch (error) {
    done.set(request, error as Error);
  }
  return done.get(request);
}
