// A session whose dev servers are stopped when the test ends, and a small server to run in it.
import { allServers } from "../../lib/domain/dev/servers.ts";
import { stopDetached } from "../../lib/work/process/detached.ts";
import { openSession } from "./session.ts";

const SERVER = `
const server = require("http").createServer((request, response) => {
  if (request.url !== "/") console.error(new Error(request.url.slice(1)));
  response.end(String(process.pid));
});
server.listen(Number(process.argv[2] ?? 0), "127.0.0.1", () => {
  console.log("\\x1b[32mLocal: http://127.0.0.1:\\x1b[1m" + server.address().port + "\\x1b[0m/");
});`;

export const SERVE = "node server.cjs";
export const urlIn = ({ text }) => text.match(/http:\S+\//)?.[0] ?? text;
export const get = async (url) => (await fetch(url, { headers: { connection: "close" } })).text();

export async function devSession(t, options) {
  const pi = await openSession(t, { features: ["dev", "ports"], committed: { "server.cjs": SERVER }, ...options });
  pi.cleanup(async () => Promise.all((await allServers()).map(stopDetached)));
  pi.dev = (action, rest) => pi.tool("dev", { action, ...rest });
  return pi;
}
