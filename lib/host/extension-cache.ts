import { join } from "node:path";
import { DefaultResourceLoader, SettingsManager } from "@earendil-works/pi-coding-agent";
import { PACKAGE } from "./package.ts";

/**
 * pi keeps extension modules for as long as it loads them for one folder, so two sessions there would share their
 * variables. Loading nothing for another folder is the one public way to drop them.
 */
export function clearExtensionCache(): Promise<void> {
  const nowhere = join(PACKAGE, "bin");
  const settingsManager = SettingsManager.inMemory({}, { projectTrusted: false });
  const nothing = { noExtensions: true, noSkills: true, noPromptTemplates: true, noThemes: true, noContextFiles: true };
  return new DefaultResourceLoader({ cwd: nowhere, agentDir: nowhere, settingsManager, ...nothing }).reload();
}
