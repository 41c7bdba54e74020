import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { TSchema } from "typebox";
import { coerceToSchema, type JsonSchema } from "../../base/schema.ts";
import { SUBMIT_DESCRIPTION, SUBMITTED, wrongTool } from "./prompt.ts";
import type { AnswerTool, LaneSpec } from "./types.ts";

/** The tools by which a lane answers. Undefined for a lane that answers in text. */
export function answerToolsOf({ answerTools, schema }: LaneSpec): LaneSpec["answerTools"] {
  return (
    answerTools ?? (schema && { all: [{ name: "submit", description: SUBMIT_DESCRIPTION, schema }], own: "submit" })
  );
}

/**
 * A tool by which a lane hands in an answer. pi checks it against the schema, and tells the lane what is wrong.
 * Any but the lane's `own` refuses.
 */
export function submitTool(
  { name, description, schema }: AnswerTool,
  own: string,
  receive: (value: unknown) => void,
): ToolDefinition {
  // Providers take only a plain object at the top of a tool's parameters.
  const direct = (schema as JsonSchema).type === "object" && !["anyOf", "oneOf", "allOf"].some((key) => key in schema);
  const parameters = direct ? schema : wrapInObject(schema);
  return {
    name,
    label: name,
    description,
    parameters,
    prepareArguments(given) {
      // This runs before pi validates the arguments. Its errors would make the lane correct its call to the wrong tool.
      if (name !== own) throw new Error(wrongTool(name, own));
      return coerceToSchema(parameters, given);
    },
    async execute(_id, answer) {
      receive(direct ? answer : (answer as { value: unknown }).value);
      return { content: [{ type: "text", text: SUBMITTED }], details: undefined, terminate: true };
    },
  };
}

/** The schema as the field `value` of an object. Its references to its own parts move with it. */
function wrapInObject(schema: TSchema): TSchema {
  const moved = JSON.stringify(schema, (key, node) => {
    if (typeof node !== "string") return node;
    if (key === "$id" || key === "$schema") return undefined;
    return key === "$ref" ? node.replace(/^#(?=\/|$)/, "#/properties/value") : node;
  });
  return { type: "object", properties: { value: JSON.parse(moved) }, required: ["value"] };
}
