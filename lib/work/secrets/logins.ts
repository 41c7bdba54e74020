// Where we and pi keep logins.
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { dataPath } from "../../host/data-path.ts";
import { loginPlaces } from "./sources.mjs";

export function loginFiles(): string[] {
  return loginPlaces(dataPath(), getAgentDir()).files;
}

/** It holds a folder for each of the probe's sessions, with that session's cookies. */
export function probeSessionsFolder(): string {
  return loginPlaces(dataPath(), getAgentDir()).probeSessions;
}
