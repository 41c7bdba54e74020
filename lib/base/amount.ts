import { oneLine } from "./text.ts";

/** The value of a program's option `--name`, such as `2,000`, `500k` or `1.5M`. */
export function amount(name: string, given: string | undefined, max: number): number | undefined {
  if (given === undefined) return undefined;
  const bare = given.toLowerCase().replace(/(?<=\d)[,_](?=\d{3}(?!\d)[\d,_\s]*$)/g, "");
  const [, digits, unit = ""] = bare.match(/^\s*(\d+(?:\.\d+)?)([km])?\s*$/) ?? [];
  const value = Number(`${digits}e${{ k: 3, m: 6 }[unit] ?? 0}`);
  if (Number.isInteger(value) && value >= 1 && value <= max) return value;
  throw new Error(
    `--${name} is "${oneLine(given, 40)}", but must be a whole number from 1 to ${max.toLocaleString("en-US")}`,
  );
}
