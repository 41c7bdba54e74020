// The commands of `gh` and `glab` that only read.
import { hasOption, oneOf, parseOptions } from "../../../../lib/base/shell/options.ts";
import type { Use } from "../types.ts";
import { knownOptions, valuesOf } from "./words.ts";

export const FORGE_HOSTS = { gh: "github.com", glab: "gitlab.com" };

const FORGES: Record<string, { host: string; reading: RegExp }> = {
  gh: {
    host: FORGE_HOSTS.gh,
    reading:
      oneOf(`(pr|issue|run|workflow|release|repo|label|cache|ruleset|project|org)_(list|ls|view) (pr|issue|auth)_status
      pr_(diff|checks) run_watch ruleset_check project_(item|field)-list search_(code|commits|issues|prs|repos) status version`),
  },
  glab: {
    host: FORGE_HOSTS.glab,
    reading: oneOf(`(mr|issue|incident|release|repo|label|milestone|schedule)_(list|ls|view) mr_(diff|approvers|issues)
      (ci|pipeline)_(list|status|get|trace) repo_(search|contributors) auth_status version`),
  },
};
const READS: Use = { kind: "proven", rule: "forge-read" };
const API_FLAGS = "-i --include --paginate --slurp --silent";
const FIELDS = "-f -F --field --raw-field";
const API_VALUED = `${FIELDS} -X --method -q --jq -t --template -H --header --cache`;
/** With these a filter can print the environment, which may hold the token. */
const ENVIRONMENT = /(?<![\w."-])env\b|\$ENV/;

function isQuery(document: string): boolean {
  return /^\s*(#.*\s+)*(\{|query\b|fragment\b)/.test(document) && !/\b(mutation|subscription)\b/.test(document);
}

function apiReads(words: string[]): boolean {
  const parsed = knownOptions(words, API_FLAGS, API_VALUED);
  const [endpoint = "", ...more] = parsed?.operands ?? [];
  if (!parsed || more.length > 0 || !/^\/?[\w{:]/.test(endpoint) || endpoint.includes("://")) return false;
  const [fields, methods] = [valuesOf(parsed, FIELDS), valuesOf(parsed, "-X --method")];
  // A value that starts with @ is a file, whose content would be sent.
  if (fields.some((it) => /^[^=]*=@/.test(it))) return false;
  if (!valuesOf(parsed, "-H --header").every((it) => /^(accept|x-github-api-version):/i.test(it))) return false;
  if (/^\/?graphql$/.test(endpoint)) {
    const documents = fields.filter((it) => it.startsWith("query=")).map((it) => it.slice("query=".length));
    return documents.length > 0 && documents.every(isQuery) && methods.every((it) => /^(GET|POST)$/i.test(it));
  }
  // GitLab answers these with the secrets themselves.
  if (/graphql|(^|\/)(variables|secure_files|triggers|\w*tokens?)(\/|\?|$)/.test(endpoint)) return false;
  return methods.every((it) => /^(GET|HEAD)$/i.test(it)) && (fields.length === 0 || methods.length > 0);
}

export function forgeUse([name = "", ...words]: string[]): Use | undefined {
  const forge = FORGES[name];
  const { operands, values } = parseOptions(words, "-R --repo -q --jq");
  if (!forge || values.some(({ option, value }) => /^(-q|--jq)$/.test(option) && ENVIRONMENT.test(value)))
    return undefined;
  if (words[0] === "api") return apiReads(words.slice(1)) ? READS : undefined;
  const verb = (knownOptions(words, "", "-R --repo", true)?.operands ?? []).slice(0, 2).join(" ");
  if (!forge.reading.test(verb)) return undefined;
  // For `gh run list`, -w names a workflow.
  const opens = `--web --hostname --show-token${verb.startsWith("run l") ? "" : " -w"}${verb.startsWith("auth") ? " -t -h" : ""}`;
  if (hasOption(words, opens, "-R -q -L -S")) return undefined;
  const repos = [
    ...values.filter(({ option }) => /^(-R|--repo)$/.test(option)).map(({ value }) => value.replace(/^=/, "")),
    ...(verb.startsWith("repo") ? operands : []),
  ];
  const hosts = [
    ...[...operands, ...repos].flatMap((word) => /^(?:\w+:\/\/|\w+@)([^/]*)/.exec(word)?.[1] ?? []),
    ...repos.flatMap((repo) => (name === "gh" ? /^([^/]+)\/[^/]+\// : /^([^/]*[.:][^/]*)\/[^/]/).exec(repo)?.[1] ?? []),
  ];
  return hosts.every((host) => host === forge.host) ? READS : undefined;
}
