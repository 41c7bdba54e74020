// The page as a screen reader has it: roles, names and states, and where the focus is.
import type { Page } from "playwright-core";
import { MASK } from "../../lib/base/secrets/found.ts";
import { asData, count, oneLine } from "../../lib/base/text.ts";
import { exactAmong, matchesOf, squeezed } from "./elements.ts";
import { STEP_MS } from "./step-actions.ts";

const MAX_CHARS = 6000;
const MAX_LINE = 200;
const MAX_INDENT = 12;
/** A shorter password is masked in its field only, since it would garble other text. */
const MIN_PASSWORD = 4;
const STATES = ["checked", "disabled", "expanded", "invalid", "level", "pressed", "required", "selected"] as const;

interface AriaNode extends Partial<Record<(typeof STATES)[number], unknown>> {
  role: string;
  name?: string;
  text?: string;
  url?: string;
  active?: boolean;
  children?: (AriaNode | string)[];
}

export interface Outline {
  nodes: AriaNode[];
  focused?: AriaNode;
  passwords: string[];
}

export async function readOutline(page: Page, selector = ""): Promise<Outline> {
  // A bad selector has been reported with the picture, or shows as an outline of the whole page.
  const found = selector.trim() ? await matchesOf(page, selector).catch(() => []) : [];
  const root = (exactAmong(found, selector)[0] ?? found[0])?.element ?? page;
  const nodes = (await root.ariaSnapshotJSON({ mode: "ai", timeout: STEP_MS })) as AriaNode[];
  // The tree marks no focus inside a shadow root, or outside `selector`.
  const holder = (await matchesOf(page, ":focus:not(iframe)")).at(-1)?.element;
  const [focused] = ((await holder?.ariaSnapshotJSON({ timeout: STEP_MS })) ?? []) as AriaNode[];
  const typed = page
    .frames()
    .filter((frame) => frame.url())
    .map((frame) =>
      frame
        .locator("input:is([type=password i], [autocomplete*=password i])")
        .evaluateAll((all) => all.map((it): string => it.value))
        .catch((error) => (frame.isDetached() ? [] : Promise.reject(error))),
    );
  return { nodes, focused, passwords: (await Promise.all(typed)).flat().map(squeezed).filter(Boolean) };
}

export function describeOutline({ nodes, focused, passwords }: Outline, clean: (text: string) => string): string {
  const long = passwords.filter(({ length }) => length >= MIN_PASSWORD).sort((a, b) => b.length - a.length);
  // The name of a row or a label takes in the values of its fields.
  const safe = (text: string): string =>
    oneLine(clean(long.reduce((rest, password) => rest.replaceAll(password, MASK), text)), MAX_LINE);
  const lines: string[] = [];
  let [chars, leftOut] = [0, 0];
  const lineOf = (node: AriaNode): string => {
    const { role, name, url, text } = node;
    const states = STATES.flatMap((it) => (node[it] ? `[${it}${node[it] === true ? "" : `=${node[it]}`}]` : []));
    const head = [role, name && `"${safe(name)}"`, ...states, url && safe(url)].filter(Boolean).join(" ");
    return text ? `${head}: ${passwords.includes(squeezed(text)) ? MASK : safe(text)}` : head;
  };
  const walk = (given: AriaNode | string, depth: number): void => {
    const node = typeof given === "string" ? { role: "text", text: given } : given;
    const isWrapper = node.role === "generic" && !node.name && !node.text;
    const isFocused = focused && node.active && node.role !== "iframe";
    if (!isWrapper && chars > MAX_CHARS) leftOut++;
    else if (!isWrapper) {
      const line = `${"  ".repeat(Math.min(depth, MAX_INDENT))}${lineOf(node)}${isFocused ? " [focused]" : ""}`;
      lines.push(line);
      chars += line.length + 1;
    }
    for (const child of node.children ?? []) walk(child, isWrapper ? depth : depth + 1);
  };
  for (const node of nodes) walk(node, 0);
  const cut = leftOut > 0 ? `\n${count(leftOut, "more line")} did not fit. Narrow it with \`selector\`.` : "";
  return `Outline:\n${asData("page", [`Focus: ${focused ? lineOf(focused) : "nothing"}`, ...lines].join("\n"))}${cut}`;
}
