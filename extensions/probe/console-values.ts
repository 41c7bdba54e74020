// The values that a page logs, as text. The browser's own preview stops at the first level.
import type { ConsoleMessage } from "playwright-core";

/** The preview of what may be more than a string or a number. */
const NOT_PLAIN = /^[{[]|^[\p{L}\w$]+(\(\w+\))?( \{|$)|^\w*(Error|Exception)\b|^JSHandle@/u;
/** In the preview of an object, whose values have 100 characters at most. */
const FIELD = /(?<=^\{|, )([\w$-]+: )(.{0,100}?)(?=, [\w$-]+: |\}$)/gs;
const NEEDS_NO_QUOTES = /^["']|^(?:-?[\d.]{1,5}|true|false|null|undefined|Object|\w+\(\d+\))$/;

/** It runs in the page, so it may use nothing outside itself. No getter of the page's is called. */
export function describeValues(_first: unknown, values: unknown[]): string[] {
  const limit = { depth: 6, items: 50, string: 2000, chars: 8000 };
  let left = limit.chars;
  const show = (value: unknown, above: unknown[]): string => {
    if (typeof value === "function") return `[function ${value.name}]`;
    if (typeof value !== "object" || value === null) {
      const whole = String(value);
      // Half a secret would not be recognised, so the cut falls between words.
      const words = (): string =>
        `${whole.slice(0, Math.max(0, whole.lastIndexOf(" ", limit.string)))}… [${whole.length} characters]`;
      const text = whole.length > limit.string ? words() : whole;
      left -= text.length;
      if (typeof value !== "string") return text;
      // One more layer of escapes would hide a secret in logged JSON from the guard.
      return text.includes('"') ? `'${text.replaceAll("\n", "\\n")}'` : JSON.stringify(text);
    }
    if (above.includes(value)) return "[circular]";
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    const it = value as Record<string, unknown>;
    if (kind === "Date") return String((value as Date).toJSON());
    if (kind === "RegExp" || kind === "URL") return String(value);
    if (/Element$/.test(kind)) return `<${it.localName}${it.id ? `#${it.id}` : ""}>`;
    if (kind === "Response") return `Response ${it.status} ${it.url}`;
    if (kind === "Request") return `Request ${it.method} ${it.url}`;
    if (kind === "XMLHttpRequest") return `XMLHttpRequest ${it.status} ${it.responseURL}`;
    if (above.length >= limit.depth || kind === "Window") return `[${kind}]`;
    const inner = (item: unknown): string => show(item, [...above, value]);
    const list = <T>(items: Iterable<T>, one: (item: T) => string): string => {
      const parts: string[] = [];
      for (const item of items) {
        left -= 4;
        if (parts.length >= limit.items || left < 0) return [...parts, "…"].join(", ");
        parts.push(one(item));
      }
      return parts.join(", ");
    };
    const pair = ([key, item]: [unknown, unknown]): string => `${inner(key)} => ${inner(item)}`;
    if (/^(Map|Headers|FormData|URLSearchParams)$/.test(kind))
      return `${kind} {${list(value as Map<unknown, unknown>, pair)}}`;
    if (kind === "Set") return `Set {${list(value as Set<unknown>, inner)}}`;
    if (kind.endsWith("Array")) return `[${list(value as unknown[], inner)}]`;
    if (kind.endsWith("Event")) {
      const said = ["type", "message", "code", "reason", "detail"].filter((key) => it[key]);
      return `${kind} {${list(said, (key) => `${key}: ${inner(it[key])}`)}}`;
    }
    const isError = kind === "Error" || kind === "DOMException";
    const hidden = isError ? ["cause", "errors"].filter((key) => Object.hasOwn(value, key)) : [];
    const fields = list(new Set([...Object.keys(value), ...hidden]), (key) => {
      const property = Object.getOwnPropertyDescriptor(value, key);
      left -= key.length;
      return `${key}: ${property?.get ? "[getter]" : inner(property?.value)}`;
    });
    if (!isError) return `${kind === "Object" ? "" : `${kind} `}{${fields}}`;
    const frames = above.length > 0 ? [] : (String(it.stack).match(/\n\s+at .*/g) ?? []);
    return `${it.name}: ${it.message}${fields && ` {${fields}}`}${frames.join("")}`;
  };
  return values.map((value) => (typeof value === "string" ? value : show(value, [])));
}

export function hasObjects(message: ConsoleMessage): boolean {
  return message.args().some((it) => NOT_PLAIN.test(String(it)));
}

/** It fails once the page has left the document that logged them. */
export async function inDepth(message: ConsoleMessage): Promise<string> {
  const values = message.args();
  return formatted((await values[0]?.evaluate(describeValues, values)) ?? []);
}

export function previewOf(message: ConsoleMessage): string {
  const previews = message.args().map(String);
  return previews.length > 0 ? formatted(previews.map(withQuotes)) : message.text();
}

/**
 * A preview has no quotes, so the guard for secrets would take `{password: hunter2}` for code. The browser also cuts the
 * middle out of a long string, and the ends of a secret would not be recognised.
 */
function withQuotes(preview: string): string {
  if (!/^(?:\{[^"'\s].*\}|\[.*\])$/s.test(preview)) return preview;
  return preview
    .replace(/(?<=[[\s])[^\s…]{1,50}…[^\s…]{0,49}[^\s…,\]}]/g, "…")
    .replace(FIELD, (field, name, value) => (NEEDS_NO_QUOTES.test(value) ? field : `${name}"${value}"`));
}

/** As the console shows it. React writes all its warnings with placeholders. */
function formatted([format = "", ...values]: string[]): string {
  if (values.length === 0) return format;
  const filled = format.replace(/%[sdifoOc]/g, (mark) => {
    const value = values.shift() ?? mark;
    return mark === "%c" ? "" : value;
  });
  return [filled, ...values].join(" ").trimEnd();
}
