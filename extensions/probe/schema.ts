import { type Static, type TBoolean, type TOptional, type TString, type TUnsafe, Type } from "typebox";
import type { Fulfils } from "../../lib/contracts/by-name.ts";
import { DESCRIPTION, FIELDS, WHEN } from "./prompt.ts";

const oneOf = <T extends string>(...choices: T[]): TUnsafe<T> => Type.Unsafe<T>({ type: "string", enum: choices });
const text = (description: string): TOptional<TString> => Type.Optional(Type.String({ maxLength: 8000, description }));
const flag = (description: string): TOptional<TBoolean> => Type.Optional(Type.Boolean({ description }));

const step = Type.Object({
  action: oneOf("click", "fill", "press", "hover", "drag", "scroll", "upload", "expect"),
  selector: text(FIELDS.stepSelector),
  value: text(FIELDS.value),
});

const parameters = Type.Object({
  action: oneOf("snap", "parity", "errors", "config"),
  route: text(FIELDS.route),
  env: Type.Optional(oneOf("local", "staging")),
  viewport: text(FIELDS.viewport),
  fullPage: Type.Optional(Type.Boolean()),
  selector: text(FIELDS.selector),
  waitFor: text(FIELDS.waitFor),
  steps: Type.Optional(Type.Array(step, { maxItems: 20, description: FIELDS.steps })),
  dialogs: Type.Optional(oneOf("dismiss", "accept")),
  colorScheme: Type.Optional(oneOf("light", "dark")),
  outline: flag(FIELDS.outline),
  keep: flag(FIELDS.keep),
  save: text(FIELDS.save),
  flow: text(FIELDS.flow),
});

const page = Type.Object({
  url: Type.String(),
  status: Type.Optional(Type.Integer()),
  screenshot: Type.Optional(Type.String()),
  errorCount: Type.Integer(),
  errors: Type.Array(
    Type.Object({
      kind: oneOf("exception", "request", "server", "console"),
      text: Type.String(),
      count: Type.Integer(),
    }),
  ),
});

const outputSchema = Type.Object({
  text: Type.String(),
  pages: Type.Array(page),
  file: Type.Optional(Type.String()),
  difference: Type.Optional(Type.Object({ share: Type.Number(), picture: Type.String() })),
});

export type Request = Static<typeof parameters>;
export type Step = Static<typeof step>;

export const TOOL = {
  name: "probe",
  description: DESCRIPTION,
  when: WHEN,
  parameters,
  outputSchema,
  inLanes: true,
  exposure: "deferred",
  // The page must show the edits that the same message made before it.
  executionMode: "sequential",
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
} as const satisfies Fulfils<"probe", Request, Static<typeof outputSchema>>;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { TOOL };
