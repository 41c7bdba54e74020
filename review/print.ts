import { writeToStdout } from "../lib/host/stdout.ts";

/** Ends when the reader has it all, or has gone away. Any other failure, such as a full disk, is thrown. */
export async function print(text: string): Promise<void> {
  if (!text) return;
  const failure: NodeJS.ErrnoException | undefined = await writeToStdout(text);
  if (failure && failure.code !== "EPIPE") throw new Error(`The report was not written: ${failure.message}`);
}
