import { VERSION } from "@earendil-works/pi-coding-agent";
import { isOlder, OLDEST_PI } from "./requirements.mjs";

/** What to tell the user if the running pi is too old for this package. */
export function oldPiProblems(version: string = VERSION): string[] {
  if (!isOlder(version, OLDEST_PI)) return [];
  return [
    `This is pi ${version}, and ${OLDEST_PI} or later is needed. An older pi reads some paths differently, so permission rules may miss a file. Run \`pi update\`.`,
  ];
}
