// A card with ten images from a slow server, beside the same from an instant one: the difference is the round trips.
import { PNG } from "pngjs";
import { getCard } from "../extensions/jira/card.ts";
import { Jira } from "../extensions/jira/client.ts";
import type { Dock } from "../lib/session/dock.ts";
import { adf, type JiraOptions, mediaId, startJira } from "../scripts/scripted/jira.ts";
import { alternate, type Figure, median } from "./support/figure.ts";

const LATENCY = 400;
const CASES: [string, JiraOptions][] = [
  ["Cloud", {}],
  ["Cloud, images matched by asking", { pairsInHtml: false }],
  ["Cloud, a scoped token's first call", { kind: "scoped" }],
  ["Data Center", { kind: "dc" }],
];

/** Of the dock, a fetch uses only these. Each run gets a new one, so that nothing is remembered. */
function newDock(): Dock {
  const services = new Map<string, unknown>();
  const service = (name: string, create: () => unknown): unknown =>
    services.get(name) ?? services.set(name, create()).get(name);
  const [closing, ctx] = [new AbortController().signal, { cwd: import.meta.dirname }];
  return { service, closing, ctx, pi: { getSettings: () => ({}) } } as unknown as Dock;
}

export default async function jira(): Promise<Figure[]> {
  const bytes = PNG.sync.write(new PNG({ width: 1280, height: 800 }));
  const ids = Array.from({ length: 10 }, (_, n) => String(n + 1));
  const attachments = ids.map((id) => ({ id, filename: "image.png", mimeType: "image/png", bytes }));
  const description = adf(...ids.map((id) => ({ type: "media", attrs: { id: mediaId(id) } })));
  const comments = Array.from({ length: 120 }, () => "A comment.");
  const cards = { "APP-1": { summary: "Ten images", attachments, comments, fields: { description } } };
  const figures: Figure[] = [];
  for (const [name, options] of CASES) {
    const timed = (latency: number) => async (): Promise<number> => {
      const server = await startJira({ ...options, cards, latency });
      const dock = newDock();
      const start = performance.now();
      const { content } = await getCard(
        dock,
        { model: undefined, signal: undefined },
        new Jira(dock, server.login),
        "APP-1",
      ).finally(server.close);
      if (content.filter(({ type }) => type === "image").length !== 10) throw new Error("An image is missing.");
      return performance.now() - start;
    };
    const [slow = 0, instant = 0] = (await alternate(3, timed(LATENCY), timed(0))).map(median);
    // Trips are whole. The times are shown as they were measured.
    const value = Math.round((slow - instant) / LATENCY);
    const from = `${slow.toFixed(0)} ms at ${LATENCY} ms a reply, against ${instant.toFixed(0)} ms at none`;
    figures.push({ what: `Ten images and 120 comments, ${name}`, value, unit: " round trips", limit: 3, from });
  }
  return figures;
}
