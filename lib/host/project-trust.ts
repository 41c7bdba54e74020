// pi settles a project's trust once in a process, and gives an extension no way to change it or to cancel a reload.
import { type ExtensionContext, SettingsManager } from "@earendil-works/pi-coding-agent";

/**
 * Sets whether the session's next reload takes in the project's files. Gives false if this pi does not allow it.
 * The session's settings are found by seeing which of them answers `ctx`; the method is put back at once.
 */
export function setLoadsProject(ctx: ExtensionContext, loads: boolean): boolean {
  const { prototype } = SettingsManager;
  const original = prototype.isProjectTrusted;
  const asked: SettingsManager[] = [];
  prototype.isProjectTrusted = function (this: SettingsManager): boolean {
    asked.push(this);
    return original.call(this);
  };
  try {
    ctx.isProjectTrusted();
  } finally {
    prototype.isProjectTrusted = original;
  }
  asked[0]?.setProjectTrusted(loads);
  return ctx.isProjectTrusted() === loads;
}
