import { type Static, Type } from "typebox";
import type { Fulfils } from "../../lib/contracts/by-name.ts";
import { DESCRIPTION, FIELDS, WHEN } from "./prompt.ts";

const parameters = Type.Object({
  action: Type.Unsafe<"start" | "stop" | "restart" | "list" | "logs">({
    type: "string",
    enum: ["start", "stop", "restart", "list", "logs"],
  }),
  name: Type.Optional(Type.String({ maxLength: 64, description: FIELDS.name })),
  command: Type.Optional(Type.String({ description: FIELDS.command })),
  cwd: Type.Optional(Type.String({ description: FIELDS.cwd })),
  port: Type.Optional(Type.Integer({ minimum: 0, maximum: 65535, description: FIELDS.port })),
  errorsOnly: Type.Optional(Type.Boolean({ description: FIELDS.errorsOnly })),
  grep: Type.Optional(Type.String({ maxLength: 1000, description: FIELDS.grep })),
  lines: Type.Optional(Type.Integer({ minimum: 0, description: FIELDS.lines })),
});

export type Request = Static<typeof parameters>;

export const TOOL = {
  name: "dev",
  description: DESCRIPTION,
  when: WHEN,
  parameters,
  exposure: "deferred",
  // A server must see the edits that the same message made before it, and the gate the command stored by then.
  executionMode: "sequential",
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
} as const satisfies Fulfils<"dev", Request, undefined>;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { TOOL };
