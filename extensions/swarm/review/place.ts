import type { ReviewedCode } from "./code.ts";
import type { Finding } from "./findings.ts";

const QUOTED_AROUND = 1;

/** Where a finding stands in the code: its file, line, quote and anchor. */
export async function placeAt(
  code: ReviewedCode,
  file: string,
  line: number,
): Promise<Pick<Finding, "file" | "line" | "quote" | "anchor">> {
  return { file, line, quote: await code.excerpt(file, line, QUOTED_AROUND), anchor: await code.anchor(file, line) };
}
