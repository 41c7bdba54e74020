import { oneLine } from "../../lib/base/text.ts";

export const screenshots = (names: string[]): string =>
  `[${names.length === 1 ? "Screenshot" : "Screenshots, oldest first"}: ${names.map((name) => JSON.stringify(oneLine(name))).join(", ")}]`;
