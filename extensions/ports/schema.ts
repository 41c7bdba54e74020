import { type Static, Type } from "typebox";
import { DESCRIPTION, WHEN } from "./prompt.ts";

const parameters = Type.Object({
  action: Type.Unsafe<"list" | "kill">({ type: "string", enum: ["list", "kill"] }),
  port: Type.Optional(Type.Integer({ minimum: 0, maximum: 65535 })),
  pid: Type.Optional(Type.Integer({ minimum: 0 })),
});

export type Request = Static<typeof parameters>;

export const TOOL = {
  name: "ports",
  description: DESCRIPTION,
  when: WHEN,
  parameters,
  exposure: "deferred",
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
} as const;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { TOOL };
