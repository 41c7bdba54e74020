import { VERSION } from "@earendil-works/pi-coding-agent";
import { isOlder, OLDEST_PI } from "./requirements.mjs";

/** pi keeps this module across `/new` and `/resume`. */
let warned = false;

/** The warning that the running pi is too old, the first time that it is asked for. Otherwise the list is empty. */
export function takeOldPiWarning(version: string = VERSION): string[] {
  if (warned || !isOlder(version, OLDEST_PI)) return [];
  warned = true;
  return [
    `This is pi ${version}, and ${OLDEST_PI} or later is needed. An older pi reads some paths differently, so a permission rule may miss a file. Run \`pi update\`.`,
  ];
}
