// A session with the probe and a model that sees, and ways to look at its browser.
import { readFileSync } from "node:fs";
import { withDescendants } from "../../lib/work/process/tree.mjs";
import { openSession } from "./session.ts";
import { seeingWorld } from "./vision.ts";
import { writeFiles } from "./world.ts";

export async function probeWorld(t, { entry, ...options } = {}) {
  const world = await seeingWorld(t, options);
  world.configure = (it) =>
    writeFiles(world.data(), { "probe.json": JSON.stringify({ projects: { [world.cwd]: it } }) });
  if (entry) world.configure(entry);
  return world;
}

export async function probeSession(t, options = {}) {
  const pi = await openSession(t, {
    features: ["probe"],
    ...options,
    world: options.world ?? (await probeWorld(t, options)),
  });
  pi.probe = (action, route, rest) => pi.tool("probe", { action, route, ...rest });
  return pi;
}

/** The width and height of each picture in a result. */
export const sizesIn = ({ content }) =>
  content
    .filter(({ type }) => type === "image")
    .map(({ data }) => Buffer.from(data, "base64"))
    .map((png) => `${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`);

/** The browser processes below `parent` whose command line matches. */
export function browsersOf(parent = process.pid, kind = /^(?!.*--type=).*--remote-debugging-pipe/s) {
  const lineOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return withDescendants(({ pid }) => pid === parent)
    .map(({ pid }) => pid)
    .filter((pid) => kind.test(lineOf(pid)));
}

/** A handler for `serve`. `byPath` holds HTML or handlers. */
export const pages = (byPath) => (request, response) => {
  const page = byPath[request.url];
  if (typeof page === "function") page(request, response);
  else response.writeHead(page ? 200 : 404, { "content-type": "text/html" }).end(page);
};
