// Where we and pi keep logins.
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { dataPath } from "../../host/data-path.ts";

export function loginFiles(): string[] {
  const ours = ["jira.json", "probe.json"].map((name) => dataPath(name));
  return [...ours, ...["auth.json", "models.json"].map((name) => join(getAgentDir(), name))];
}

/** It holds a folder for each of the probe's sessions, with that session's cookies. */
export function probeSessionsFolder(): string {
  return dataPath("drydock", "probe-sessions");
}
