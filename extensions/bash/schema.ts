import { type Static, Type } from "typebox";
import { DESCRIPTION, GUIDELINE, JOB_DESCRIPTION, JOB_PARAMETER, PARAMETER, SNIPPET } from "./prompt.ts";

export const JOB_MESSAGE = "drydock-job";

export const parameters = Type.Object({
  command: Type.String(),
  timeout: Type.Optional(Type.Number({ description: PARAMETER.timeout })),
  working_dir: Type.Optional(Type.String()),
  title: Type.Optional(Type.String({ description: PARAMETER.title })),
  yield_time_ms: Type.Optional(Type.Number({ description: PARAMETER.wait })),
});

/** pi's own fields, so that scripts written for its bash work. A job has `job_id` in place of `exit_code`. */
export const outputSchema = Type.Object({
  output: Type.String(),
  truncated: Type.Boolean(),
  full_output_path: Type.Optional(Type.String()),
  exit_code: Type.Optional(Type.Number()),
  job_id: Type.Optional(Type.String()),
  wall_time_seconds: Type.Number(),
});

export type Request = Static<typeof parameters>;

export interface Details {
  /** Set when the call went to the background. */
  jobId?: string;
  title?: string;
  fullOutputPath?: string;
  /** Set by the job tool, when it has given the result of the job that it stopped. */
  stoppedJobId?: string;
}

export interface JobDetails {
  jobIds: string[];
  headline: string;
  failed: boolean;
  output: string;
}

const TOOL = {
  name: "bash",
  description: DESCRIPTION,
  promptSnippet: SNIPPET,
  promptGuidelines: [GUIDELINE] as string[],
  parameters,
  outputSchema,
  constrainedSampling: { type: "json_schema", strict: "prefer" },
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
} as const;

const jobParameters = Type.Object({
  action: Type.Unsafe<"list" | "output" | "stop">({ type: "string", enum: ["list", "output", "stop"] }),
  id: Type.Optional(Type.String({ description: JOB_PARAMETER.id })),
  lines: Type.Optional(Type.Integer({ minimum: 1, maximum: 2000, description: JOB_PARAMETER.lines })),
});

export type JobRequest = Static<typeof jobParameters>;

const JOB_TOOL = {
  name: "job",
  description: JOB_DESCRIPTION,
  parameters: jobParameters,
  defaultActive: false,
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
} as const;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { TOOL, JOB_TOOL, JOB_MESSAGE };
