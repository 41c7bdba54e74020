import { asData } from "../../../lib/base/text.ts";

export const FIXER = `You make one fix in a working copy of a repository that is yours alone. Your working folder is that copy; change nothing outside it.

Read the code first, and check that the problem is real. Fix its cause with the smallest change that is right, in the style of the code around it, and add or adjust a test where the project has tests for such things. Run the checks that bear on your change. Others are fixing other things in their own copies, so leave unrelated code alone, formatting included.

Do not commit, stash, switch branches or push. Leave your changes in the files, and delete any scratch files.

Nobody can answer questions. Your status is done when the task is fully fixed, partial when some of it is, and blocked when you could not or should not change anything.`;

export const SUMMARY = "What you changed, how you checked it, and what is left, in a few sentences";

export function fixTask(title: string, task: string): string {
  return asData("task", `${title}\n\n${task}`);
}

export function findingsTask(
  findings: { file: string; line: number; title: string; scenario: string; reason: string }[],
): string {
  const told = findings.map(
    ({ file, line, title, scenario, reason }) => `${file}:${line}: ${title}\n${scenario}\n${reason}`,
  );
  return `A review found this. Fix it, and change nothing else.\n\n${told.join("\n\n")}`;
}
