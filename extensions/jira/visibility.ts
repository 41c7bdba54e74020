// Who may read a card or a comment, and who gets to read ours.
import { oneLine } from "../../lib/base/text.ts";
import type { Jira } from "./client.ts";
import type { Comment, Issue, RichText } from "./types.ts";

const SERVICE_DESK = "service_desk";
const AUDIENCE = "sd.public.comment";

/** Why a card's text is not for everyone. Empty if it is. */
export function cardLimits({ fields }: Issue, comments: Comment[] = []): string[] {
  return [
    fields?.security && `security level ${oneLine(fields.security.name ?? "set")}`,
    fields?.project?.projectTypeKey === SERVICE_DESK && "service desk",
    comments.some((comment) => commentLimit(comment)) && "has restricted comments",
  ].flatMap((limit) => limit || []);
}

export function commentLimit({ visibility, jsdPublic, properties }: Comment): string | undefined {
  if (visibility?.type || visibility?.value)
    return oneLine(`restricted to ${visibility.type ?? ""} ${visibility.value ?? ""}`);
  const isInternal = properties?.some(({ key, value }) => key === AUDIENCE && String(value?.internal) === "true");
  return isInternal || jsdPublic === false ? "internal" : undefined;
}

/** Jira sends a plain comment on a service desk card to the customer. Gives the words for who can read this one. */
export async function addComment(jira: Jira, key: string, body: RichText, isPublic = false): Promise<string> {
  const { fields } = await jira.read<Issue>(`/issue/${key}?fields=project`, ["fields"]);
  const type = fields?.project?.projectTypeKey;
  // A project that does not tell its type may be a service desk.
  const mayReachCustomer = !type || type === SERVICE_DESK;
  const properties = mayReachCustomer ? [{ key: AUDIENCE, value: { internal: !isPublic } }] : undefined;
  await jira.write(`/issue/${key}/comment`, { body, properties });
  if (type !== SERVICE_DESK) return "";
  return isPublic ? ", to the customer" : ", as an internal note";
}
