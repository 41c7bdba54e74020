// What a person sees of an element, and whether that holds a text.

export interface Shown {
  tag: string;
  /** What it shows, which for a field is its value. A password field has none. */
  text: string;
  /** A style sheet changes the case of its letters. */
  anyCase: boolean;
  /** Faded out, folded away or slid off the screen, as a toast is until it is due. */
  isUnseen: boolean;
  /** For each text of `near`: where the closest element around this one shows it, with the characters beside it. */
  around: string[][];
}

interface Wanted {
  most: number;
  visible: boolean;
  near: string[];
}

// biome-ignore lint/suspicious/noExplicitAny: the page's types are not in this program.
type PageNode = any;

/** It runs in the page, so it may use nothing outside itself. `innerText` would skip shadow roots, and keep faded text. */
export function describeElements(elements: PageNode[], { most, visible, near }: Wanted): Shown[] {
  const view = elements[0]?.ownerDocument.defaultView;
  const isConcealed = (it: PageNode): boolean => {
    const { opacity, overflow, position } = view.getComputedStyle(it);
    if (opacity === "0") return true;
    if (overflow !== "visible" && it.localName !== "body" && it.clientHeight === 0 && it.scrollHeight > 0) return true;
    if (position !== "fixed") return false;
    const { left, right, top, bottom, width, height } = it.getBoundingClientRect();
    return width * height > 0 && (right <= 0 || bottom <= 0 || left >= view.innerWidth || top >= view.innerHeight);
  };
  const parentOf = (it: PageNode): PageNode => it.assignedSlot ?? it.parentElement ?? it.getRootNode().host;
  const isUnseen = (it: PageNode): boolean => Boolean(it) && (isConcealed(it) || isUnseen(parentOf(it)));
  const childrenOf = (it: PageNode): PageNode[] => {
    if (it.localName === "details" && !it.open) return [...it.children].filter((part) => part.localName === "summary");
    const slotted = it.localName === "slot" ? it.assignedNodes() : [];
    return slotted.length > 0 ? slotted : [...(it.shadowRoot ?? it).childNodes];
  };
  // A margin parts two words, as in a badge after a name, but not a sign from its number.
  const margin = "\uffff";
  const known = new Map<PageNode, Pick<Shown, "text" | "anyCase">>();
  const drawnIn = (it: PageNode): Pick<Shown, "text" | "anyCase"> => {
    if (it.localName === "select")
      return { text: [...it.selectedOptions].map(({ label }) => label).join(), anyCase: false };
    const { visibility, textTransform } = view.getComputedStyle(it);
    const drawn = { text: "", anyCase: textTransform !== "none" };
    for (const child of childrenOf(it)) {
      if (child.nodeType === child.TEXT_NODE && visibility === "visible") drawn.text += child.data;
      if (child.nodeType !== child.ELEMENT_NODE || child.localName === "textarea") continue;
      const { display, marginInline, paddingInline } = view.getComputedStyle(child);
      if (display !== "contents" && (!child.checkVisibility() || isConcealed(child))) continue;
      const inner = known.get(child) ?? drawnIn(child);
      const isInline = /^(inline|contents)/.test(display) && child.localName !== "br";
      const gap = !isInline ? " " : /[1-9]/.test(marginInline + paddingInline) ? margin : "";
      drawn.text += gap + inner.text + gap;
      drawn.anyCase ||= inner.anyCase;
    }
    known.set(it, drawn);
    return drawn;
  };
  const spaced = (text: string): string => text.replace(/(?<=\p{L})\uffff+(?=\p{L})/gu, " ").replaceAll(margin, "");
  const placesOf = near.map((words) => {
    const pattern = new RegExp(`(?=(?<=(.{0,2}))(${words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}.{0,2}))`, "giu");
    const seen = new Map<PageNode, string[]>();
    const from = (it: PageNode): string[] => {
      if (!it || seen.has(it)) return seen.get(it) ?? [];
      const text = spaced((known.get(it) ?? drawnIn(it)).text).replace(/\s+/g, " ");
      const places = new Set([...text.matchAll(pattern)].map(([, lead, rest]) => `${lead}${rest}`));
      seen.set(it, places.size > 0 ? [...places] : from(parentOf(it)));
      return from(it);
    };
    return from;
  });
  return elements.slice(0, most).map((it) => {
    const tag = it.localName;
    // A styled checkbox is often a transparent one.
    const around = placesOf.map((from) => from(it));
    const shown = {
      tag,
      around,
      anyCase: false,
      isUnseen: visible && !["input", "select"].includes(tag) && isUnseen(it),
    };
    if (["input", "textarea"].includes(tag)) return { ...shown, text: it.type === "password" ? "" : it.value };
    if (!visible) return { ...shown, text: it.textContent };
    const { text, anyCase } = drawnIn(it);
    return { ...shown, anyCase, text: spaced(text) };
  });
}

/** Where a text would start or end inside a number, or start inside a word. The `|` is the place. */
const CUTS_START = /\d[.,]?\|\d|(?<![\p{L}\d])[-−]\|\d|[\p{Lu}\p{Ll}]\|\p{Ll}|\p{Lu}\|\p{Lu}/u;
const CUTS_END = /\d\|[.,]?\d/;

/** "10 items" does not hold "0 items", nor "Total: 1.5" "Total: 1", nor "inactive" "active". */
export function holds(shown: string, text: string, anyCase = false): boolean {
  const around = (at: number): string =>
    [shown.slice(Math.max(0, at - 2), at), shown.slice(at, at + 2)].map((it) => it.replaceAll("|", " ")).join("|");
  const pattern = new RegExp(`(?=${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, anyCase ? "giu" : "gu");
  return [...shown.matchAll(pattern)].some(
    ({ index }) => !CUTS_START.test(around(index)) && !CUTS_END.test(around(index + text.length)),
  );
}
