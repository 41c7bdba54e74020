import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{
  effects: typeof import("./effects.ts");
  fetch: typeof import("./fetch.ts");
  render: typeof import("./render.ts");
  search: typeof import("./search.ts");
}>(import.meta.url);
const { WEB_SEARCH, FETCH_URL } = declaration as unknown as typeof DECLARATION;
const about = { name: "web", job: "run", summary: "Searches and reads the web" };

let draw: ToolDefinition["renderResult"];
/** The drawing code loads with the first result, which is then drawn again. */
const renderResult: typeof draw = (result, options, theme, context) => {
  if (draw) return draw(result, options, theme, context);
  void load("render").then((view) => {
    draw = view.renderResult;
    context.invalidate();
  });
  return { render: () => [], invalidate() {} };
};

export default feature(about, ({ dock, drawn, addTool }) => {
  // Both mask known values themselves. Masking shapes too would break the signed links in a page.
  const shared = { unmasked: "also in lanes", renderResult: drawn ? renderResult : undefined } as const;
  addTool({
    ...WEB_SEARCH,
    ...shared,
    drawing: {
      words: (it) => [it.query, it.domains?.[0] && `· on ${it.domains}`, it.recency && `· past ${it.recency}`],
    },
    effects: async () => (await load("effects")).searchEffects(),
    async execute(_id, request, signal) {
      const { search } = await load("search");
      return { content: [{ type: "text", text: await search(dock, request, signal) }], details: undefined };
    },
  });
  addTool({
    ...FETCH_URL,
    ...shared,
    drawing: { words: (it) => [it.url, it.offset && `· from byte ${it.offset}`] },
    effects: async ({ url }) => (await load("effects")).fetchEffects(url),
    async execute(_id, request, signal, _update, ctx) {
      return (await load("fetch")).fetchUrl(dock, ctx, request, signal);
    },
  });
});
