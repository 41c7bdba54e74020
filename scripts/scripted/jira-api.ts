// What the stand-in Jira answers to a caller that it knows. It has one project, APP.

export interface SampleCard {
  summary: string;
  status?: string;
  type?: string;
  /** Further fields, in Jira's own form. `customfield_1` is Acceptance Criteria. */
  fields?: Record<string, unknown>;
  /** Their bodies, oldest first. */
  comments?: unknown[];
  /** It is a service desk's request, whose customer reads every comment that is not internal. */
  serviceDesk?: boolean;
  /** Who may read a comment, by its place in `comments`. */
  audiences?: Record<number, { internal?: boolean; visibility?: { type: string; value: string } }>;
  attachments?: { id: string; filename: string; mimeType: string; bytes: Uint8Array }[];
}

export interface JiraState {
  cloud: boolean;
  site: string;
  mediaSite: string;
  cards: Record<string, SampleCard>;
  /** The most that a page holds, whatever was asked for. */
  pageSize: number;
  /** Whether rendered HTML pairs media ids with attachments. */
  pairsInHtml: boolean;
}

export interface JiraRequest {
  method: string;
  path: string;
  query: URLSearchParams;
  body: Record<string, unknown>;
  authorization?: string;
}

export interface JiraReply {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

const AUDIENCE = "sd.public.comment";
const options = (...names: string[]): object[] => names.map((name, at) => ({ id: String(at + 1), name }));
const TYPES = ["Task", "Bug", "Epic", "Sub-task"].map((name, at) => ({ id: String(at + 1), name, subtask: at === 3 }));
const NAMES = { customfield_1: "Acceptance Criteria", customfield_2: "Severity", customfield_3: "Rank" };
const SEVERITY = {
  fieldId: "customfield_2",
  name: "Severity",
  required: true,
  allowedValues: options("Minor", "Major"),
};
const EPIC_LINK = { fieldId: "customfield_4", name: "Epic Link", schema: { custom: "greenhopper:gh-epic-link" } };
const SCREEN = [
  ...["project", "issuetype", "summary", "reporter"].map((name) => ({ fieldId: name, name, required: true })),
  { fieldId: "labels", name: "Labels", schema: { type: "array", items: "string" } },
  { fieldId: "customfield_1", name: NAMES.customfield_1, schema: { type: "string", custom: "types:textarea" } },
];
const RESOLUTION = { name: "Resolution", required: true, allowedValues: options("Fixed", "Declined") };
const TRANSITIONS = [
  { id: "11", name: "Start work", to: { name: "In Progress" } },
  { id: "21", name: "Ask for review", to: { name: "In Review" } },
  { id: "31", name: "Close", to: { name: "Done" }, fields: { resolution: RESOLUTION } },
];

/** A document. A string stands for a paragraph. */
export function adf(...blocks: (string | object)[]): object {
  const paragraph = (text: string): object => ({ type: "paragraph", content: [{ type: "text", text }] });
  return { type: "doc", version: 1, content: blocks.map((it) => (typeof it === "string" ? paragraph(it) : it)) };
}

/** The id by which a document names the attachment with this id. */
export const mediaId = (id: string): string => `aaaaaaaa-bbbb-cccc-dddd-${id.padStart(12, "0")}`;

const ok = (body: unknown, status = 200): JiraReply => ({ status, body });
const refuse = (status: number, message: string): JiraReply => ok({ errorMessages: [message], errors: {} }, status);

export function answerApi(jira: JiraState, request: JiraRequest): JiraReply {
  const { cloud, cards } = jira;
  const { method, path, query, body } = request;
  const page = (name: string, all: unknown[]): JiraReply => {
    const startAt = Number(query.get("startAt"));
    return ok({ startAt, total: all.length, [name]: all.slice(startAt, startAt + jira.pageSize) });
  };
  if (path === "/myself") return ok({ displayName: "Ada", ...(cloud ? { accountId: "1" } : { name: "ada" }) });
  if (path === (cloud ? "/search/jql" : "/search")) return search(jira, body);
  if (path === "/search") return refuse(410, "The requested API has been removed.");
  if (path === "/issue") return create(jira, body.fields as Record<string, unknown>);
  const [meta, typeId] = path.match(/^\/issue\/createmeta\/APP\/issuetypes(?:\/(\d+))?$/) ?? [];
  if (meta && !typeId) return page(cloud ? "issueTypes" : "values", TYPES);
  if (meta) {
    return page(cloud ? "fields" : "values", [
      ...SCREEN,
      ...(cloud ? [] : [EPIC_LINK]),
      ...(typeId === "2" ? [SEVERITY] : []),
    ]);
  }
  const fileId = path.match(cloud ? /^\/attachment\/content\/(\d+)$/ : /^\/secure\/attachment\/(\d+)\//)?.[1];
  const file = Object.values(cards).flatMap((it) => it.attachments?.filter(({ id }) => id === fileId) ?? [])[0];
  if (file && (!cloud || query.get("redirect") === "false")) return ok(file.bytes);
  if (file) return { status: 303, headers: { location: `${jira.mediaSite}/file/${mediaId(file.id)}/binary?token=m` } };
  const [, key = "", part] = path.match(/^\/issue\/([^/]+)(?:\/(comment|transitions))?$/) ?? [];
  const card = cards[key];
  if (!card) return refuse(404, "Issue does not exist or you do not have permission to see it.");
  if (!part) return ok(issueOf(jira, key, card));
  if (part === "transitions") {
    if (method === "GET") return ok({ transitions: TRANSITIONS.filter(({ to }) => to.name !== card.status) });
    const chosen = TRANSITIONS.find(({ id }) => id === (body.transition as { id: string }).id);
    if (!chosen || (chosen.fields && !body.fields)) return refuse(400, "The transition is not valid.");
    card.status = chosen.to.name;
    return { status: 204 };
  }
  if (method === "POST") {
    if (typeof body.body !== (cloud ? "object" : "string")) return refuse(400, "Comment body is not valid.");
    const { properties = [] } = body as { properties?: { key?: string; value?: { internal?: unknown } }[] };
    if (!Array.isArray(properties) || properties.some((it) => !it.key || it.value === undefined))
      return refuse(400, "A property needs a key and a value.");
    const internal = properties.some((it) => it.key === AUDIENCE && it.value?.internal === true);
    if (card.serviceDesk) card.audiences = { ...card.audiences, [card.comments?.length ?? 0]: { internal } };
    card.comments = [...(card.comments ?? []), body.body];
    return ok({ id: String(card.comments.length) }, 201);
  }
  const comments = (card.comments ?? []).map((text, at) => ({
    id: String(at + 1),
    author: { displayName: "Grace" },
    created: new Date(Date.UTC(2026, 0, 5, 9, at)).toISOString().replace("Z", "+0000"),
    body: text,
    ...audienceOf(jira, query, card.audiences?.[at]),
  }));
  return page("comments", query.get("orderBy") === "-created" ? comments.reverse() : comments);
}

/** Data Center tells an internal note only by a property, and gives properties only when asked. */
function audienceOf(
  { cloud }: JiraState,
  query: URLSearchParams,
  { internal = false, visibility }: NonNullable<SampleCard["audiences"]>[number] = {},
): object {
  const properties = query.get("expand")?.includes("properties") ? [{ key: AUDIENCE, value: { internal } }] : undefined;
  return { visibility, properties, ...(cloud && { jsdPublic: !internal }) };
}

function issueOf(jira: JiraState, key: string, card: SampleCard): object {
  const { summary, status = "To Do", type = "Task", attachments = [] } = card;
  const attachment = attachments.map(({ bytes, ...file }) => {
    const path = jira.cloud
      ? `rest/api/3/attachment/content/${file.id}`
      : `secure/attachment/${file.id}/${file.filename}`;
    return { ...file, size: bytes.length, content: `${jira.site}/${path}` };
  });
  const tags = attachment.map(({ id, content }) => `<img src="${content}" data-media-services-id="${mediaId(id)}">`);
  const fields = { summary, status: { name: status }, issuetype: { name: type }, assignee: null, attachment };
  const project = { key: "APP", projectTypeKey: card.serviceDesk ? "service_desk" : "software" };
  return {
    key,
    names: NAMES,
    renderedFields: { description: jira.pairsInHtml ? tags.join("") : "" },
    fields: { ...fields, project, customfield_3: "0|i0001r:", ...card.fields },
  };
}

/** Of JQL it knows `text ~ "word"`; any other clause matches every card. */
function search(jira: JiraState, body: JiraRequest["body"]): JiraReply {
  const jql = String(body.jql);
  if (/^\s*order by/i.test(jql)) return refuse(400, "Unbounded JQL queries are not allowed here.");
  const word = jql.match(/~ "(.*)"/)?.[1] ?? "";
  const all = Object.entries(jira.cards).filter(([, { summary }]) => summary.includes(word));
  const startAt = Number((jira.cloud ? body.nextPageToken : body.startAt) ?? 0);
  const end = startAt + Math.min(Number(body.maxResults ?? 50), jira.pageSize);
  const issues = all.slice(startAt, end).map(([key, card]) => (body.fields ? issueOf(jira, key, card) : { id: "1" }));
  if (!jira.cloud) return ok({ issues, startAt, total: all.length });
  return ok({ issues, isLast: end >= all.length, ...(end < all.length && { nextPageToken: String(end) }) });
}

function create(jira: JiraState, { summary, issuetype, ...fields }: Record<string, unknown>): JiraReply {
  const type = TYPES.find(({ id }) => id === (issuetype as { id: string }).id);
  if (type?.name === "Bug" && !fields.customfield_2)
    return ok({ errors: { customfield_2: "Severity is required." } }, 400);
  if (!jira.cloud && fields.parent && !type?.subtask) return refuse(400, "Only a subtask has a parent.");
  const key = `APP-${Math.max(0, ...Object.keys(jira.cards).map((it) => Number(it.split("-")[1]))) + 1}`;
  jira.cards[key] = { summary: String(summary), type: type?.name, fields };
  return ok({ id: "1", key }, 201);
}
