// A new card, checked against the project's create screen before it is sent.
import { equalsIgnoringCase } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { Jira } from "./client.ts";
import { fillFields, listNames, richText } from "./fields.ts";
import type { Request } from "./schema.ts";
import type { FieldMeta, Issue, IssueType } from "./types.ts";

const MAX_SUMMARY = 255;
const MAX_ENTRIES = 2000;
/** Cloud and Data Center each have their own names for a page's list. */
const LISTS = ["issueTypes", "createMetaIssueType", "fields", "results", "values"];

/** `parent` must be a valid key. Gives the new card's key. */
export async function create(jira: Jira, request: Request & { summary: string }): Promise<string> {
  const { parent, body } = request;
  const project = (request.project?.trim() || parent?.replace(/-\d+$/, ""))?.toUpperCase();
  if (!project || !/^\w+$/.test(project)) throw new Error("create needs `project`, a key such as ABC, or a `parent`.");
  const summary = request.summary.replace(/\s+/g, " ").trim();
  if (summary.length > MAX_SUMMARY)
    throw new Error(`A summary has at most ${MAX_SUMMARY} characters. Move the rest to body.`);
  const meta = `/issue/createmeta/${project}/issuetypes`;
  const [types, above] = await Promise.all([
    allPages<IssueType>(jira, meta),
    parent ? jira.read<Issue>(`/issue/${parent}?fields=issuetype`, ["fields"]) : undefined,
  ]);
  const { hierarchyLevel = 0, name = "" } = above?.fields?.issuetype ?? {};
  const type = pickType(
    types,
    project,
    request.type,
    !!above && hierarchyLevel < 1 && !equalsIgnoringCase(name, "epic"),
  );
  if (type.subtask && !parent) throw new Error(`A ${oneLine(type.name)} needs a \`parent\`.`);
  const screen = await allPages<FieldMeta>(jira, `${meta}/${encodeURIComponent(type.id)}`);
  const set: Record<string, unknown> = { project: { key: project }, issuetype: { id: type.id }, summary };
  if (body?.trim()) set.description = richText(jira, body);
  if (parent && (jira.cloud || type.subtask)) set.parent = { key: parent };
  else if (parent) {
    const link = screen.find(({ schema }) => schema?.custom?.endsWith("gh-epic-link"));
    if (!link) throw new Error(`A ${oneLine(type.name)} in ${project} has no Epic Link field. Leave out \`parent\`.`);
    set[link.fieldId] = parent;
  }
  const { key } = await jira.write("/issue", { fields: fillFields(jira, screen, set, request.fields) });
  if (!key) throw new Error("Jira named no new card. It may have been made all the same: search before you repeat it.");
  return key;
}

function pickType(types: IssueType[], project: string, asked: string | undefined, subtask: boolean): IssueType {
  // Jira has both `Subtask` and `Sub-task`.
  const named = (name: string): IssueType | undefined =>
    types.find((it) => it.id === name || equalsIgnoringCase(it.name.replace("-", ""), name.replace("-", "")));
  const usual = subtask ? types.find((it) => it.subtask) : (named("Task") ?? named("Story"));
  const type = asked?.trim() ? named(asked) : usual;
  if (type) return type;
  if (types.length === 0) throw new Error(`This account may create nothing in ${project}. Check the project key.`);
  const cause = asked ? `${project} has no type "${oneLine(asked)}"` : "create needs `type`";
  throw new Error(`${cause}. The types are: ${listNames(types.map(({ name }) => name))}.`);
}

async function allPages<T>(jira: Jira, path: string): Promise<T[]> {
  const all: T[] = [];
  while (all.length < MAX_ENTRIES) {
    const page = await jira.read<Record<string, unknown>>(`${path}?startAt=${all.length}&maxResults=200`, LISTS);
    const entries = (LISTS.map((name) => page[name]).find(Array.isArray) ?? []) as T[];
    all.push(...entries);
    if (entries.length === 0 || !(page.isLast === false || all.length < Number(page.total))) return all;
  }
  throw new Error(`The project has over ${MAX_ENTRIES} types or fields. Create the card in Jira itself.`);
}
