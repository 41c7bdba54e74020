// What the model reads about the tool. The wording of results is in results.ts.

export const DESCRIPTION =
  "Run a command in a fresh shell, with no stdin. Returns stdout and stderr; long output is cut to its head and tail, " +
  "with a log path. A command still running after the wait becomes a background job: its result is sent to you when " +
  "it ends, so never poll or sleep for it.";
export const SNIPPET = "Execute bash commands (ls, grep, find, etc.)";
export const GUIDELINE = "You can inspect PI_* environment variables for current model and session details.";

export const PARAMETER = {
  timeout: "Seconds until it is killed (default none)",
  title: "Short name for the job",
  wait: "The wait: default 10000, 250 to 30000",
};

export const JOB_DESCRIPTION =
  "List, read or stop your background jobs and runs. A job's result comes by itself, so never poll.";
export const JOB_PARAMETER = { id: "Optional if one job runs", lines: "output: the latest lines (default 100)" };
export const JOB_HINT = "The job tool reads its output so far, or stops it.";
export const DO_NOT_POLL = "Its result will be sent to you when it ends. To wait for it, end your turn.";
