import { equalsIgnoringCase } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { Jira } from "./client.ts";
import { fillFields, listNames } from "./fields.ts";
import type { FieldMeta, Issue } from "./types.ts";

interface Transition {
  id: string;
  name: string;
  to: { name: string };
  fields?: Record<string, FieldMeta>;
}

/** Moves a card to a status, or else by a transition of that name. Gives where it is now. */
export async function transition(
  jira: Jira,
  key: string,
  wanted: string,
  given?: Record<string, unknown>,
): Promise<{ status: string; moved: boolean }> {
  const path = `/issue/${key}/transitions`;
  const [{ transitions }, issue] = await Promise.all([
    jira.read<{ transitions: Transition[] }>(`${path}?expand=transitions.fields`, ["transitions"]),
    jira.read<Issue>(`/issue/${key}?fields=status`, ["fields"]),
  ]);
  const now = oneLine(issue.fields?.status?.name ?? "");
  if (equalsIgnoringCase(now, wanted) && Object.keys(given ?? {}).length === 0) return { status: now, moved: false };
  const byStatus = transitions.filter(({ to }) => equalsIgnoringCase(to.name, wanted));
  const byName = (among: Transition[]): Transition | undefined =>
    among.find(({ name }) => equalsIgnoringCase(name, wanted));
  const chosen = byStatus.length === 1 ? byStatus[0] : byName(byStatus[0] ? byStatus : transitions);
  if (!chosen && byStatus[0]) {
    const names = listNames(byStatus.map(({ name }) => name));
    throw new Error(`Several transitions lead to ${oneLine(wanted)}. Give one as \`status\`: ${names}.`);
  }
  if (!chosen) {
    const open = listNames([...new Set(transitions.map(({ to }) => to.name))]) || "no status, for this account";
    throw new Error(`${key} cannot move from ${now} to "${oneLine(wanted)}". It can move to: ${open}.`);
  }
  // A field that the card has filled already need not be given again, so Jira's own values are asked for.
  const screen = Object.entries(chosen.fields ?? {}).map(([fieldId, field]) => ({ ...field, fieldId }));
  const required = screen.flatMap((field) => (field.required ? field.fieldId : [])).join();
  const held = required ? (await jira.read<Issue>(`/issue/${key}?fields=${required}`, ["key"])).fields : undefined;
  for (const field of screen) field.hasDefaultValue ||= [held?.[field.fieldId] ?? []].flat().length > 0;
  const fields = fillFields(jira, screen, {}, given);
  await jira.write(path, { transition: { id: chosen.id }, ...(Object.keys(fields).length > 0 && { fields }) });
  return { status: oneLine(chosen.to.name), moved: true };
}
