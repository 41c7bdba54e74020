// How the cost of reviewing a range grows with the repository. The model answers at once, and pi's start is left out.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../scripts/scripted/home.ts";
import { call } from "../scripts/scripted/model.ts";
import { manyFiles } from "./support/change.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";
import { withHomes, withOpenPi } from "./support/pi.ts";

const SIZES = [5000, 50_000];
/** Each has six lines replaced. */
const CHANGED_FILES = 17;
const RANGE = "main..theirs";

function gitIn({ env }: Home, cwd: string, args: string[], input?: string): void {
  execFileSync("git", args, { cwd, env, input, maxBuffer: 1 << 28 });
}

function makeProject(home: Home, size: number): string {
  const cwd = join(home.path, `project-${size}`);
  const commit = (branch: string, from: string, length: number, word: string): string[] => [
    `commit refs/heads/${branch}\ncommitter A <a@localhost> 0 +0000\ndata 4\nWork\n${from}`,
    ...Object.entries(manyFiles(length, word)).map(
      ([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}`,
    ),
  ];
  const stream = [
    ...commit("main", "", size, "before"),
    ...commit("theirs", "from refs/heads/main\n", CHANGED_FILES, "after"),
  ];
  mkdirSync(cwd);
  gitIn(home, cwd, ["init", "--quiet", "--initial-branch=main"]);
  gitIn(home, cwd, ["fast-import", "--quiet"], stream.join(""));
  gitIn(home, cwd, ["reset", "--quiet", "--hard"]);
  return cwd;
}

/** The first review of a fresh pi, so loading the feature is included. */
function timeReview(home: Home, cwd: string): Promise<number> {
  return withOpenPi(home, cwd, async (pi) => {
    const startedAt = performance.now();
    await pi.prompt(`/swarm review ${RANGE} --fresh`);
    const ms = performance.now() - startedAt;
    const report = JSON.stringify(await pi.getMessages());
    if (!report.includes("Read: 204 changed lines")) throw new Error(`The review failed: ${report}`);
    return ms;
  });
}

/** What a person would run: a worktree of the target, its diff, and one search for the changed functions. */
async function timeGit(home: Home, cwd: string): Promise<number> {
  const folder = join(home.path, "worktree");
  const names = Array.from({ length: CHANGED_FILES }, (_, n) => `work${n}`).join("|");
  const startedAt = performance.now();
  gitIn(home, cwd, ["worktree", "add", "--quiet", "--force", "--detach", folder, "theirs"]);
  gitIn(home, cwd, ["diff", RANGE]);
  gitIn(home, folder, ["grep", "-nwE", names]);
  const ms = performance.now() - startedAt;
  rmSync(folder, { recursive: true });
  return ms;
}

export default function reviewTarget(): Promise<Figure[]> {
  return withHomes(
    () => call("submit", { findings: [] }),
    async ({ ours }) => {
      const [few = "", many = ""] = SIZES.map((size) => makeProject(ours, size));
      const times = await alternate(
        3,
        () => timeReview(ours, few),
        () => timeReview(ours, many),
        () => timeGit(ours, many),
      );
      const [small = 0, large = 0, byGit = 0] = times.map(median);
      return [
        ratio("A 200-line range, 50,000 files against 5,000", large, small, "ms"),
        ratio("The same, against git's worktree, diff and grep", large, byGit, "ms"),
        ratio(
          "The same, against the larger of 3x the first and git's time",
          large,
          Math.max(3 * small, byGit),
          "ms",
          1,
        ),
      ];
    },
  );
}
