// A tool's actions share one set of parameters. A model must not believe that one which its action ignores took effect.
import { isRecord } from "./schema.ts";

/** For each parameter that could mislead, the actions that use it. */
export type Uses<Request extends { action: string }> = { [Name in keyof Request]?: readonly Request["action"][] };

/** Models fill in every field of a schema with such values. */
function asksNothing(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  return Array.isArray(value) || isRecord(value) ? Object.values(value).every(asksNothing) : !value;
}

/** The line to append to the result, with its line break. It is empty if nothing was ignored. */
export function unusedNote<Request extends { action: string }>(
  request: Request,
  uses: Uses<Request>,
  defaults: Partial<Request> = {},
): string {
  const ignored = (Object.keys(uses) as (keyof Request & string)[]).filter(
    (name) => !uses[name]?.includes(request.action) && !asksNothing(request[name]) && request[name] !== defaults[name],
  );
  if (ignored.length === 0) return "";
  const named = ignored.map((name) => `\`${name}\` (for ${uses[name]?.join(", ")})`);
  return `\nNot used by ${request.action}, and so without effect: ${named.join(", ")}.`;
}
