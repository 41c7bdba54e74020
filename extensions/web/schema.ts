import { type Static, Type } from "typebox";
import { FETCH, SEARCH, WHEN } from "./prompt.ts";

const RECENCIES = ["day", "week", "month", "year"] as const;

const searchParameters = Type.Object({
  query: Type.String(),
  count: Type.Optional(Type.Integer({ minimum: 1, maximum: 20, description: SEARCH.count })),
  recency: Type.Optional(Type.Unsafe<(typeof RECENCIES)[number]>({ type: "string", enum: RECENCIES })),
  domains: Type.Optional(Type.Array(Type.String(), { maxItems: 10, description: SEARCH.domains })),
});
const fetchParameters = Type.Object({
  url: Type.String(),
  offset: Type.Optional(Type.Integer({ minimum: 0, description: FETCH.offset })),
});

export type SearchRequest = Static<typeof searchParameters>;
export type FetchRequest = Static<typeof fetchParameters>;

const shared = { exposure: "deferred", when: WHEN, annotations: { readOnlyHint: true, openWorldHint: true } } as const;

export const WEB_SEARCH = {
  name: "web_search",
  ...shared,
  description: SEARCH.description,
  parameters: searchParameters,
} as const;

export const FETCH_URL = {
  name: "fetch_url",
  ...shared,
  description: FETCH.description,
  parameters: fetchParameters,
} as const;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { WEB_SEARCH, FETCH_URL };
