import { parseFrontmatter } from "@earendil-works/pi-coding-agent";

/** A workflow file's content, or nothing if it is not valid. pi offers its YAML parser only for front matter. */
export function parseYaml(text: string): unknown {
  try {
    return parseFrontmatter(`---\n${text.replace(/^\uFEFF|^---.*/gm, "")}\n---\n`).frontmatter;
  } catch {
    return undefined;
  }
}
