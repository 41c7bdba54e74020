// Pull requests of the stand-in GitHub that can be fetched from its origin, as `refs/pull/N/head`.
import type { GitHub, Pull } from "./github.ts";
import { sampleGit } from "./home.ts";

/**
 * Opens a pull request with the HEAD of `cwd`, whose origin is the one of `makeOrigin`. A `head` of the form
 * `OWNER:BRANCH` is a fork's, and so gets no branch there.
 */
export function openPull(cwd: string, github: GitHub, given: Partial<Pull> = {}): Pull {
  const number = github.pulls.length + 1;
  const pull: Pull = {
    ...{ number, html_url: `https://github.com/o/r/pull/${number}`, state: "open", draft: false },
    ...{ title: "A change", body: "", head: `change-${number}`, base: "main" },
    ...given,
  };
  github.pulls.push(pull);
  pushToPull(cwd, pull);
  return pull;
}

/** Makes the HEAD of `cwd` the pull request's head, and gives the commit. */
export function pushToPull(cwd: string, { number, head }: Pull): string {
  const refs = [`refs/pull/${number}/head`, ...(head.includes(":") ? [] : [`refs/heads/${head}`])];
  // By its path, so that no remote-tracking branch is left.
  const origin = sampleGit(cwd, "remote", "get-url", "origin");
  sampleGit(cwd, "push", "--quiet", "--force", origin, ...refs.map((ref) => `HEAD:${ref}`));
  return sampleGit(cwd, "rev-parse", "HEAD");
}
