// The uses of programs that the tables know better than the program's name alone tells.
import type { Use, Where } from "../types.ts";

/** Asked about each command that does more than read, before the floor. No answer leaves it to the floor. */
export async function provenUse(_words: string[], _where: Where): Promise<Use | undefined> {
  return undefined;
}
