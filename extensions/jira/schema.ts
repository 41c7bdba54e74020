import { type Static, Type } from "typebox";
import type { Fulfils } from "../../lib/contracts/by-name.ts";
import { DESCRIPTION, FIELDS, WHEN } from "./prompt.ts";

const ACTIONS = ["get", "search", "comment", "create", "transition"] as const;

const parameters = Type.Object({
  action: Type.Unsafe<(typeof ACTIONS)[number]>({ type: "string", enum: ACTIONS }),
  key: Type.Optional(Type.String({ maxLength: 2000, description: FIELDS.key })),
  jql: Type.Optional(Type.String({ maxLength: 20_000, description: FIELDS.jql })),
  body: Type.Optional(Type.String({ description: FIELDS.body })),
  public: Type.Optional(Type.Boolean({ description: FIELDS.public })),
  project: Type.Optional(Type.String({ description: FIELDS.project })),
  type: Type.Optional(Type.String({ description: FIELDS.type })),
  summary: Type.Optional(Type.String({ description: FIELDS.summary })),
  parent: Type.Optional(Type.String({ maxLength: 2000, description: FIELDS.parent })),
  fields: Type.Optional(Type.Unsafe<Record<string, unknown>>({ type: "object", description: FIELDS.fields })),
  status: Type.Optional(Type.String({ description: FIELDS.status })),
  limit: Type.Optional(Type.Integer({ minimum: 1, description: FIELDS.limit })),
});

const brief = { key: Type.String(), url: Type.String(), summary: Type.String(), status: Type.String() };
/** `TicketOutputByAction` in lib/contracts/ticket.ts says which action gives which fields. */
const outputSchema = Type.Partial(
  Type.Object({
    ...brief,
    description: Type.String(),
    criteria: Type.Array(Type.String()),
    urls: Type.Array(Type.String()),
    restricted: Type.Boolean(),
    cards: Type.Array(Type.Object(brief)),
    more: Type.Boolean(),
  }),
);

export type Request = Static<typeof parameters>;

export const TOOL = {
  name: "jira",
  description: DESCRIPTION,
  parameters,
  outputSchema,
  exposure: "deferred",
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
} as const satisfies Fulfils<"jira", Request, Static<typeof outputSchema>>;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { TOOL, WHEN };
