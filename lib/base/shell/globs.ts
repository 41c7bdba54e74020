// The files that bash would put in a pattern's place.
import { readdirSync } from "node:fs";

const MAX_ENTRIES = 20_000;
const MAX_STARS = 4;
const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|\*+|./gs;

function namesIn(folder: string): string[] {
  try {
    // Bash before 5.2 lets `.*` match `..`.
    return [...readdirSync(folder).sort(), ".."];
  } catch {
    return [];
  }
}

/**
 * Returns every path that bash would match, and maybe more, because brackets match any character here. Returns
 * undefined when there are too many entries to look at.
 */
export function expandGlob(pattern: string, cwd: string): string[] | undefined {
  let found = [""];
  let seen = 0;
  for (const [at, segment] of pattern.split("/").entries()) {
    const tokens = segment.match(TOKEN) ?? [];
    const slash = at > 0 ? "/" : "";
    if (!tokens.some((token) => /^([*?]|\[.)/s.test(token))) {
      found = found.map((path) => path + slash + segment.replace(/\\(.)/gs, "$1"));
      continue;
    }
    if (tokens.filter((token) => token.startsWith("*")).length > MAX_STARS) return undefined;
    const source = tokens.map((token) =>
      token.startsWith("*")
        ? ".*"
        : /^(\?|\[.)/s.test(token)
          ? "."
          : token.replace(/^\\(?=.)/s, "").replace(/[$()*+.?[\\\]^{|}]/, "\\$&"),
    );
    const matches = new RegExp(`^${segment.startsWith(".") ? "" : "(?!\\.)"}${source.join("")}$`, "su");
    const next: string[] = [];
    for (const path of found) {
      const names = namesIn(pattern.startsWith("/") ? `${path}/` : `${cwd}/${path}`);
      seen += names.length;
      if (seen > MAX_ENTRIES) return undefined;
      for (const name of names) if (matches.test(name)) next.push(path + slash + name);
    }
    found = next;
  }
  return found;
}
