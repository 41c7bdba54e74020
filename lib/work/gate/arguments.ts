// What happens to the arguments of one of our tools before they are validated.
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { coerceToSchema, type JsonSchema, refuseUnknownParameters } from "../../base/schema.ts";

type Prepare = (sent: unknown) => unknown;

export interface Preparer {
  /** Refuses a parameter that the tool does not have. */
  fromModel: Prepare;
  /** The contracts of our own code have fields that no model is offered. */
  fromCode: Prepare;
}

export async function preparerFor(tool: ToolDefinition, loadFolding?: () => Promise<Prepare>): Promise<Preparer> {
  const schema = tool.parameters as JsonSchema;
  // A model that has only just found a tool makes more slips in its arguments.
  const mendSlips: Prepare = (sent) => (tool.exposure === "deferred" ? coerceToSchema(schema, sent) : sent);
  const fromCode = (await loadFolding?.()) ?? mendSlips;
  return {
    fromCode,
    fromModel(sent) {
      const input = fromCode(sent);
      refuseUnknownParameters(schema, input);
      return input;
    },
  };
}
