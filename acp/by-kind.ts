// Permission requests for a client that shows only a request's title or its first diff, and one fixed label for each
// kind of option.
import type { Implementation, PermissionOption, ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { fenced } from "../lib/base/text.ts";
import { asMarkdown } from "./markdown.ts";

export type Option = Omit<PermissionOption, "optionId">;

/** Sends one request, and gives the index of the option that the user took. */
type Request = (toolCall: ToolCallUpdate, options: Option[]) => Promise<number | undefined>;

const LABELS: Record<Option["kind"], string> = {
  allow_once: "Accept",
  allow_always: "Always accept",
  reject_once: "Reject",
  reject_always: "Always reject",
};

/** The protocol has no capability for this, so such a client is known by its name, or by `--options-by-kind`. */
export function showsByKind(client: Implementation | null | undefined): boolean {
  return /code.?companion/i.test(client?.name ?? "");
}

/** No request has two options of a kind. Those that share one are offered in turn, once the user has taken the kind. */
export async function askByKind(
  call: ToolCallUpdate,
  options: Option[],
  request: Request,
  say: (markdown: string) => void,
): Promise<number | undefined> {
  const groups = [...Map.groupBy(options, ({ kind }) => kind)].map(([kind, members]) => ({
    kind,
    name: members.map(({ name }) => name).join(", or "),
    members,
  }));
  const hasDiff = call.content?.[0]?.type === "diff";
  const details = (call.content ?? []).slice(hasDiff ? 1 : 0).map(markdownOf);
  const heading = asMarkdown(call.title ?? "");
  const ask = (parts: string[], offered: Option[], content = call.content): Promise<number | undefined> => {
    const legend = offered.map(({ kind, name }) => `- ${LABELS[kind]}: ${asMarkdown(name)}`).join("\n");
    const title = [heading, ...parts, legend].filter(Boolean).join("\n\n");
    if (content?.[0]?.type === "diff") say(title);
    return request({ ...call, title, content }, offered);
  };

  const isList = !hasDiff && groups.length === 2 && (groups[0]?.members.length ?? 0) > 1;
  const kinds = groups.map(({ kind, name }) => ({ kind, name }));
  const members = groups[isList ? 0 : ((await ask(details, kinds)) ?? -1)]?.members ?? [];
  if (members.length < 2) return members[0] && options.indexOf(members[0]);
  const list = members.map(({ name }) => `- ${asMarkdown(name)}`).join("\n");
  for (const [at, option] of members.entries()) {
    const taken = await ask(
      [...(at === 0 && isList ? [...details, list] : []), `Choice ${at + 1} of ${members.length}:`],
      [
        { name: option.name, kind: option.kind === "allow_always" ? option.kind : "allow_once" },
        { name: at + 1 < members.length ? "Next choice" : "None of them", kind: "reject_once" },
      ],
      [],
    );
    if (taken !== 1) return taken === 0 ? options.indexOf(option) : undefined;
  }
  const refusal = options.findIndex(({ kind }) => kind === "reject_once");
  return refusal === -1 ? undefined : refusal;
}

function markdownOf(part: ToolCallContent): string {
  if (part.type === "diff")
    return fenced(`${(part.oldText ?? "").replace(/^/gm, "-")}\n${part.newText.replace(/^/gm, "+")}`, "diff");
  return part.type === "content" && part.content.type === "text" ? part.content.text : "";
}
