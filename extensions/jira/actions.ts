// The tool's actions.

import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { MASK } from "../../lib/base/secrets/found.ts";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import { type Uses, unusedNote } from "../../lib/base/unused-parameters.ts";
import { parseKey } from "../../lib/domain/card.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { getCard } from "./card.ts";
import { Jira } from "./client.ts";
import { create } from "./create.ts";
import { richText } from "./fields.ts";
import { readLogin } from "./login.ts";
import type { Request } from "./schema.ts";
import { search } from "./search.ts";
import { transition } from "./transition.ts";
import type { Answer } from "./types.ts";
import { addComment } from "./visibility.ts";

const USES: Uses<Request> = {
  key: ["get", "comment", "transition"],
  jql: ["search"],
  body: ["comment", "create", "transition"],
  public: ["comment", "transition"],
  project: ["create"],
  type: ["create"],
  summary: ["create"],
  parent: ["create"],
  fields: ["create", "transition"],
  status: ["transition"],
  limit: ["search"],
};

export async function runJiraTool(
  dock: Dock,
  request: Request,
  ctx: ExtensionContext,
  signal?: AbortSignal,
): Promise<AgentToolResult<undefined>> {
  const { content, data } = await answer(dock, new Jira(dock, readLogin(), signal), request, ctx);
  // A download that was cancelled has only left a note.
  if (request.action === "get") signal?.throwIfAborted();
  const unused = unusedNote(request, USES, { type: "Task", limit: 25 }).trim();
  if (unused) content.push({ type: "text", text: unused });
  return { content, structuredContent: data, details: undefined };
}

export function effectsOf(request: Request): Effects {
  const host = new URL(readLogin().site).hostname;
  const changes = request.action === "get" || request.action === "search" ? undefined : "tracker";
  return { says: sentenceOf(request, host), hosts: [host], changes };
}

function sentenceOf({ action, key = "a card", status, body, public: isPublic }: Request, host: string): string {
  const audience = isPublic && body ? " A service desk sends the comment to the customer." : "";
  const sentences: Record<Request["action"], string> = {
    get: `Reads ${key} from Jira at ${host}.`,
    search: `Searches Jira at ${host}.`,
    comment: `Posts a comment in your name on ${key} at ${host}.${audience}`,
    create: `Creates a card in your name at ${host}.`,
    transition: `Moves ${key} to ${status ?? "another status"}${body ? " and comments on it" : ""}, in your name at ${host}.${audience}`,
  };
  return sentences[action];
}

/** A URL of another site is refused: its key would name a different card here. */
export function keyOf(jira: Jira, given: string): string {
  const key = parseKey(given);
  if (!key) throw new Error(`"${oneLine(given, 100)}" is no Jira key. Give one like ABC-123, or the card's URL.`);
  const host = given.includes("/") && URL.parse(given.trim().replace(/^(\w+:\/\/)?/, "https://"))?.hostname;
  if (!host || host === new URL(jira.site).hostname) return key;
  throw new Error(
    `That card is on ${host}, and the login is for ${jira.site}. If they are one site, give ${key} alone.`,
  );
}

async function answer(
  dock: Dock,
  jira: Jira,
  given: Request,
  ctx: ExtensionContext,
): Promise<Answer<Request["action"]>> {
  const written = { body: given.body, summary: given.summary, fields: given.fields };
  const masked = jira.guard.maskAll(written);
  const request = { ...given, ...masked };
  const note = JSON.stringify(masked) === JSON.stringify(written) ? "" : `\nA secret in it was sent as ${MASK}.`;
  const need = (name: "key" | "jql" | "body" | "summary" | "status"): string => {
    const value = request[name];
    if (!value?.trim()) throw new Error(`${request.action} needs \`${name}\`.`);
    return value;
  };
  const done = (key: string, what: string): Answer<"comment" | "create"> => ({
    content: [{ type: "text", text: `${what}: ${jira.urlOf(key)}${note}` }],
    data: { key, url: jira.urlOf(key) },
  });
  switch (request.action) {
    case "get":
      return getCard(dock, ctx, jira, keyOf(jira, need("key")));
    case "search":
      return search(jira, need("jql"), request.limit);
    case "comment": {
      const key = keyOf(jira, need("key"));
      const audience = await addComment(jira, key, richText(jira, need("body")), request.public);
      return done(key, `Commented on ${key}${audience}`);
    }
    case "create": {
      const parent = request.parent?.trim() ? keyOf(jira, request.parent) : undefined;
      const key = await create(jira, { ...request, summary: need("summary"), parent });
      return done(key, `Created ${key}${parent ? ` under ${parent}` : ""}`);
    }
    case "transition": {
      const key = keyOf(jira, need("key"));
      const body = request.body?.trim() && richText(jira, request.body);
      const { status, moved } = await transition(jira, key, need("status"), request.fields);
      const what = moved ? `Moved ${key} to ${status}` : `${key} is already in ${status}`;
      // A comment sent with the transition is dropped unless its screen has a place for one.
      const audience =
        body &&
        (await addComment(jira, key, body, request.public).catch((error) => {
          throw new Error(`${what}, but the comment failed. ${messageOf(error)}`, { cause: error });
        }));
      const { content, data } = done(key, body ? `${what}, and commented${audience}` : what);
      return { content, data: { ...data, status } } satisfies Answer<"transition">;
    }
  }
}
