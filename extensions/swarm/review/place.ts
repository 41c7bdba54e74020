import type { ReviewedCode } from "./code.ts";
import type { Finding } from "./findings.ts";

const QUOTED_AROUND = 1;

/** Where a finding stands in the code: its file, line, quote and anchor. */
export async function placeAt(
  code: ReviewedCode,
  file: string,
  line: number,
): Promise<Pick<Finding, "file" | "line" | "quote" | "anchor" | "lineHash">> {
  const [quote, anchor] = [await code.excerpt(file, line, QUOTED_AROUND), await code.anchor(file, line)];
  return { file, line, quote, anchor, lineHash: await code.lineHash(file, line) };
}
