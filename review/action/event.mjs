// What a workflow's event and the action's inputs ask of the program.

/**
 * @typedef {{ sha?: string, repo?: { full_name: string } | null }} Side
 * @typedef {object} Event
 * @property {{ number: number, user?: { login: string }, head?: Side, base?: Side }} [pull_request]
 * @property {{ number: number, pull_request?: object }} [issue]
 * @property {{ base_sha: string, head_sha: string }} [merge_group]
 * @property {{ full_name?: string, default_branch?: string }} [repository]
 * @property {string} [ref]
 * @property {string} [before]
 * @property {string} [after]
 * @property {boolean} [deleted]
 * @property {boolean} [forced]
 */

const DEPENDABOT = "dependabot[bot]";
const NO_COMMIT = /^0+$/;
const PULL = /^#\d+$|^https?:\/\/.+\/pull\/\d+/;

/**
 * Why this event gets no review, if it gets none.
 * @param {Event} event
 * @param {NodeJS.ProcessEnv} env
 * @returns {string | undefined}
 */
export function reasonToSkip(event, env) {
  const { pull_request: pull, repository, before = "", deleted } = event;
  const own = pull?.base?.repo?.full_name ?? repository?.full_name ?? env.GITHUB_REPOSITORY;
  if (pull && pull.head?.repo?.full_name !== own)
    return "This pull request comes from a fork, whose runs get no key and no token that can write.";
  // A Dependabot run has a key only if the team has stored one for it.
  if (
    [env.GITHUB_ACTOR, pull?.user?.login].includes(DEPENDABOT) &&
    (env.GITHUB_ACTOR === DEPENDABOT || !env.INPUT_API_KEY)
  )
    return "This change comes from Dependabot, whose runs get no key and no token that can write.";
  if (env.INPUT_TARGET?.trim()) return undefined;
  if (isOnDefaultBranch(event) && NO_COMMIT.test(before))
    return "This push created the default branch, so it has no base.";
  return deleted ? "This push deleted a branch." : undefined;
}

/** @type {(event: Event) => boolean} */
function isOnDefaultBranch({ ref, repository }) {
  return ref === `refs/heads/${repository?.default_branch}`;
}

/**
 * @param {Event} event
 * @param {NodeJS.ProcessEnv} env
 * @returns {string[]}
 */
export function argumentsFor(event, env) {
  /** @type {(name: string) => string} */
  const input = (name) => env[`INPUT_${name.toUpperCase().replace("-", "_")}`]?.trim() ?? "";
  /** @type {(name: string) => boolean} */
  const isOn = (name) => {
    if (!/^(true|false|)$/i.test(input(name))) throw new Error(`The input ${name} must be true or false.`);
    return /true/i.test(input(name));
  };
  const target = input("target") || targetOf(event);
  return [
    ...["model", "fail-on", "effort", "budget"].filter(input).map((name) => `--${name}=${input(name)}`),
    ...(isOn("comment") && PULL.test(target) ? ["--comment"] : []),
    ...(isOn("prove") ? ["--prove"] : []),
    "--",
    target,
  ];
}

/** @type {(event: Event) => string} */
function targetOf(event) {
  const { pull_request: pull, issue, merge_group: group, repository, before, after, forced } = event;
  if (pull) return `#${pull.number}`;
  if (issue?.pull_request) return `#${issue.number}`;
  if (group) return `${group.base_sha}..${group.head_sha}`;
  if (!before || !after) throw new Error("This event has no pull request and no pushed commits. Set the input target.");
  // Against itself, a rewritten default branch would show no change.
  if (forced && isOnDefaultBranch(event)) return `${before}...${after}`;
  // A new or rewritten branch has no earlier commit to start from.
  return NO_COMMIT.test(before) || forced ? `origin/${repository?.default_branch}...${after}` : `${before}..${after}`;
}
