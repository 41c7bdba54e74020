// Any value of Jira's as text, whatever its shape. Apps add fields and nodes of their own.
import { isRecord } from "../../lib/base/schema.ts";
import type { AdfNode } from "./types.ts";

const MAX_DEPTH = 8;
/** What a person, an option, a version or a link is called, best first. */
const NAMES = ["displayName", "name", "value", "title", "label", "text"];
/** Addresses of the API and of icons, and the ids and flags that come with every object of a kind. */
const PLUMBING = /^(self|_links|_?expand|id|localId|avatar\w*|icon\w*|disabled|rank|\w+(Seconds|Millis))$/;

export function isDocument(value: unknown): value is AdfNode {
  return isRecord(value) && value.type === "doc";
}

/** `readNode` reads the rich text inside. A value that is not filled gives "". */
export function textOf(value: unknown, readNode: (node: AdfNode) => string, depth = 0): string {
  if (value === null || value === undefined) return "";
  if (typeof value !== "object") return sprintName(String(value));
  if (depth > MAX_DEPTH) return `[left out: nested more than ${MAX_DEPTH} deep]`;
  const inner = (it: unknown): string => textOf(it, readNode, depth + 1);
  if (!isRecord(value)) {
    const items = Object.values(value).map(inner).filter(Boolean);
    return items.join(items.some((item) => /^\[[ x]\] |[\n,]/.test(item)) ? "\n" : ", ");
  }
  if (isDocument(value) || value.type === "text" || (value.type && Array.isArray(value.content)))
    return readNode(value as unknown as AdfNode);
  if (isRecord(value.fields) && value.key) return `${inner(value.key)} ${inner(value.fields.summary)}`.trim();
  // A time's friendly form may be "Today".
  if (typeof value.friendly === "string") return inner(value.iso8601 ?? value.friendly);
  // The parent link comes wrapped in what its editor needs.
  if ("hasEpicLinkFieldDependency" in value) return inner(value.data);
  const pairs = (entries: [string, unknown][]): string =>
    entries
      .map(([key, it]) => [key, inner(it)])
      .flatMap(([key, text]) => (text ? `${key}: ${text}` : []))
      .join("; ");
  const key = NAMES.find((it) => inner(typeof value[it] === "object" ? undefined : value[it]));
  const others = Object.entries(value).filter(([it]) => it !== key && !PLUMBING.test(it));
  if (!key) return pairs(others) || (others.length === 0 ? inner(value.id) : "");
  const name = [inner(value[key]), inner(value.child)].filter(Boolean).join(" > ");
  if (typeof value.checked === "boolean") return `[${value.checked ? "x" : " "}] ${name}`;
  if ("boardId" in value && value.state) return `${name} (${inner(value.state)})`;
  // The name of a person, or of an object that has an address, says it all. Others, such as an approval, hold more.
  const isNamed = ["self", "accountId", "displayName"].some((it) => it in value);
  const rest = pairs(others.filter(([it, part]) => (isNamed ? it === "url" : it !== "child" && part !== value[key])));
  return rest ? `${name} (${rest})` : name;
}

/** Data Center gives a sprint as the printout of a Java object. */
function sprintName(text: string): string {
  if (!/^com\.atlassian\.greenhopper\.\S*Sprint@/.test(text)) return text;
  const part = (key: string): string | undefined => new RegExp(`[[,]${key}=(.*?)(?:,\\w+=|\\]$)`, "s").exec(text)?.[1];
  const state = part("state")?.toLowerCase();
  return `${part("name") ?? text}${state ? ` (${state})` : ""}`;
}
