import { type Static, Type } from "typebox";
import { feature, lazy } from "../../lib/app/feature.ts";
import { FETCH, OUTSIDE, SEARCH, WHEN } from "./prompt.ts";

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

export default feature({ name: "web", summary: "web_search and fetch_url: read the web" }, async (pi, dock) => {
  const view = await dock.tools.view();
  const frame = { tags: ["web_page", "search_results"], warning: OUTSIDE };
  const shared = {
    exposure: "deferred",
    annotations: { readOnlyHint: true, openWorldHint: true },
  } as const;
  dock.tools.add(
    pi,
    {
      ...shared,
      name: "web_search",
      label: "web_search",
      description: SEARCH.description,
      parameters: searchParameters,
      prepareArguments: dock.tools.tidier(searchParameters),
      ...view?.rows<SearchRequest>("web_search", (it) => [it.query, ...[it.domains].flat(), it.recency], frame),
      async execute(_id, request, signal) {
        const { search } = await lazy(() => import("./search.ts"));
        return { content: [{ type: "text", text: await search(request, signal) }], details: undefined };
      },
    },
    { when: WHEN, effects: async () => (await lazy(() => import("./effects.ts"))).searchEffects() },
  );
  dock.tools.add(
    pi,
    {
      ...shared,
      name: "fetch_url",
      label: "fetch_url",
      description: FETCH.description,
      parameters: fetchParameters,
      prepareArguments: dock.tools.tidier(fetchParameters),
      ...view?.rows<FetchRequest>("fetch_url", (it) => [it.url, it.offset && `from ${it.offset}`], frame),
      async execute(_id, request, signal, _update, ctx) {
        const { fetchUrl } = await lazy(() => import("./fetch.ts"));
        return { content: await fetchUrl(dock, ctx, request, signal), details: undefined };
      },
    },
    { when: WHEN, effects: async ({ url }) => (await lazy(() => import("./effects.ts"))).fetchEffects(url) },
  );
});
