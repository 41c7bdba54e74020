// Finds the key of a Jira card in text, a URL or a branch name.

const KEY = /^[A-Z][A-Z0-9_]{0,49}-\d{1,12}$/;
/** Names of standards, such as UTF-8, which look like keys. */
const STANDARDS = /^(UTF|SHA|ISO|RFC|CVE|CWE|AES|RSA|TLS|HTTP|GPT|PEP|IEEE)-/;

/** A key on its own, in any letter case and with stray spaces, or a card's URL. */
export function parseKey(given: string): string | undefined {
  const text = given
    .trim()
    .replace(/\s*[-‐-–]\s*/g, "-")
    .toUpperCase();
  if (!text.includes("/")) return KEY.test(text) ? text : undefined;
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  // A board's URL names the open card in its query.
  const places = [url?.searchParams.get("SELECTEDISSUE"), ...(url?.pathname.split("/").reverse() ?? [])];
  return places.find((place) => KEY.test(place ?? "")) ?? undefined;
}

/** The keys in prose, in order. There a key is in capitals or in a URL: `step-2` is none. */
export function keysIn(text: string): string[] {
  const matches = text.matchAll(/https?:\/\/[^\s<>()]+|(?<![\w-])[A-Z][A-Z0-9_]{1,49}-\d+(?!\w)/g);
  const found = [...matches].map(([it]) => it.replace(/[.,;:!?]$/, ""));
  const keys = found.filter((it) => !it.includes("/") || /\/browse\/|selectedIssue=|\/projects\/.+\/issues\//.test(it));
  return [...new Set(keys.flatMap((it) => parseKey(it) ?? []))].filter((key) => !STANDARDS.test(key));
}

/** What may be a key in a branch name, the likeliest first. Only Jira can tell `app-12` from `node-22`. */
export function keysInBranch(branch: string): string[] {
  const found = [...branch.matchAll(/(?<![a-z0-9])[a-z][a-z0-9_]{1,49}-\d+(?![a-z0-9])/gi)].flatMap(([it]) => [
    it,
    it.slice(it.lastIndexOf("_") + 1),
  ]);
  const likeliest = [...found.filter((it) => it === it.toUpperCase()), ...found];
  return [...new Set(likeliest.flatMap((it) => parseKey(it) ?? []))];
}
