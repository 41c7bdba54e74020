import { feature, lazy } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const { WEB_SEARCH, FETCH_URL, OUTSIDE } = declaration as unknown as typeof DECLARATION;
const effects = () => lazy(() => import("./effects.ts"));
const frame = { tags: ["web_page", "search_results"], warning: OUTSIDE };

export default feature({ name: "web", summary: "web_search and fetch_url: read the web" }, ({ dock, addTool }) => {
  addTool({
    ...WEB_SEARCH,
    drawing: { words: (it) => [it.query, ...[it.domains].flat(), it.recency], ...frame },
    effects: async () => (await effects()).searchEffects(),
    async execute(_id, request, signal) {
      const { search } = await lazy(() => import("./search.ts"));
      return { content: [{ type: "text", text: await search(request, signal) }], details: undefined };
    },
  });
  addTool({
    ...FETCH_URL,
    drawing: { words: (it) => [it.url, it.offset && `from ${it.offset}`], ...frame },
    effects: async ({ url }) => (await effects()).fetchEffects(url),
    async execute(_id, request, signal, _update, ctx) {
      const { fetchUrl } = await lazy(() => import("./fetch.ts"));
      return { content: await fetchUrl(dock, ctx, request, signal), details: undefined };
    },
  });
});
