import { delimiter, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import which from "which";

/** PATH as pi's shell has it: the programs that pi downloaded come first. */
export function searchPath(): string {
  const downloads = join(getAgentDir(), "bin");
  const path = process.env.PATH ?? "";
  return path.split(delimiter).includes(downloads) ? path : `${downloads}${delimiter}${path}`;
}

export async function findProgram(name: string): Promise<string | undefined> {
  return (await which(name, { path: searchPath(), nothrow: true })) ?? undefined;
}
