// Settings that point a test or a script at production, or at a service on another machine.
import { programName } from "../../../lib/base/shell/expand.ts";
import { fileStepsOf } from "../../../lib/base/shell/file-steps.ts";
import { fileUseOf } from "../../../lib/base/shell/reads.ts";
import type { Walk } from "../../../lib/base/shell/walk-result.ts";

/** `NODE_ENV` picks a kind of build, and no database. */
const NAMES_STAGE =
  /^(?!NODE_ENV$)(.*[_.-])?(env|environment|stage|settings([_-]module)?|ds|profiles([_.]active)?|aws_profile|kubeconfig)$/i;
const LIVE_STAGE = /(^|[^a-z])(prod|production|prd|staging|live)($|[^a-z])/i;
const NAMES_ADDRESS = /((^|[_.-])(ur[li]|dsn|endpoint|host|hostname)|^PGHOST)$/i;
/** This machine, or a file on it. */
const LOCAL =
  /^(sqlite|file:|unix:|jdbc:(h2|sqlite):|\.*\/|$)|^([\w+:]+:\/\/)?([^/]*@)?(localhost|127\.[\d.]+|0\.0\.0\.0|\[?::1\]?|(?=\/))([:/]|$)/;
/** A build only writes its settings into its output. */
const BUILDS = /^((build|compile)(:.*)?|assets:precompile|webpack|rollup|esbuild|tsup|tsc|\S*configure)$/;
const TESTS = /^(test|spec|e2e)(:|$)/;
/** These start none of the project's code with the settings, or have rules of their own for hosts. */
const UNAFFECTED = /^(export|set|sleep|exit|git|gh|glab|curl|sed)$/;

function isLive(setting: string): boolean {
  const [, name = "", value = ""] = /^(?:--|-D)?([\w.-]+)=(.*)$/s.exec(setting) ?? [];
  if (NAMES_STAGE.test(name)) return LIVE_STAGE.test(value);
  return NAMES_ADDRESS.test(name) && !LOCAL.test(value) && !/^[-$]/.test(value);
}

/** `--env production` is the same setting as `--env=production`. */
const hasLiveWord = (words: string[]): boolean =>
  words.some((word, at) => isLive(/^--[^=]+$/.test(word) ? `${word}=${words[at + 1] ?? ""}` : word));

function actsOnSettings(words: string[]): boolean {
  if (UNAFFECTED.test(programName(words[0] ?? "")) || fileUseOf(words).reads || fileStepsOf(words)) return false;
  return !words.some((word) => BUILDS.test(word)) || words.some((word) => TESTS.test(word));
}

/** Whether the script runs code with such a setting, as a variable or as an argument. */
export function reachesLiveSystem({ commands, exported }: Walk): boolean {
  const isSet = exported.some(isLive) || commands.some(({ words }) => words[0] === "export" && words.some(isLive));
  return commands.some(
    ({ words, wrappers }) =>
      (isSet || hasLiveWord(words) || wrappers.some(({ settings }) => settings.some(isLive))) && actsOnSettings(words),
  );
}
