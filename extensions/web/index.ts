import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{
  effects: typeof import("./effects.ts");
  fetch: typeof import("./fetch.ts");
  search: typeof import("./search.ts");
}>(import.meta.url);
const { WEB_SEARCH, FETCH_URL, OUTSIDE } = declaration as unknown as typeof DECLARATION;
const frame = { tags: ["web_page", "search_results"], warning: OUTSIDE };
/** Both mask known values themselves. Masking shapes too would break the signed links in a page. */
const unmasked = "also in lanes";

const about = { name: "web", job: "run", summary: "Searches and reads the web" };

export default feature(about, ({ dock, addTool }) => {
  addTool({
    ...WEB_SEARCH,
    unmasked,
    drawing: { words: (it) => [it.query, ...[it.domains].flat(), it.recency], ...frame },
    effects: async () => (await load("effects")).searchEffects(),
    async execute(_id, request, signal) {
      const { search } = await load("search");
      return { content: [{ type: "text", text: await search(dock, request, signal) }], details: undefined };
    },
  });
  addTool({
    ...FETCH_URL,
    unmasked,
    drawing: { words: (it) => [it.url, it.offset && `from ${it.offset}`], ...frame },
    effects: async ({ url }) => (await load("effects")).fetchEffects(url),
    async execute(_id, request, signal, _update, ctx) {
      return (await load("fetch")).fetchUrl(dock, ctx, request, signal);
    },
  });
});
