// Runs the command that must succeed before a goal completes, as a bash call of the model would run.

import { callFeatureTool } from "../../lib/app/other-features.ts";
import { asData, messageOf } from "../../lib/base/text.ts";
import { flowInCheck } from "../../lib/domain/flows.ts";
import { goalOwnerOf } from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { permitCommand } from "../../lib/work/gate/permit.ts";
import { refusalOf } from "../../lib/work/gate/refusal.ts";
import { runPermitted } from "../../lib/work/process/bash.ts";
import { CHECK_FAILED, CHECK_REFUSED } from "./prompt.ts";

const CHECK_SECONDS = 3600;

export async function runCheck(dock: Dock, command: string, signal?: AbortSignal): Promise<void> {
  const flow = flowInCheck(command);
  if (flow !== undefined) return replay(dock, flow, signal);
  const agreed = command === goalOwnerOf(dock).agreedCheck;
  const permit = await permitCommand(dock, { command, timeout: CHECK_SECONDS }, { signal, agreed }).catch((cause) => {
    throw new Error(`${CHECK_REFUSED} ${refusalOf(cause)?.reason ?? messageOf(cause)}`, { cause });
  });
  const { text, isError } = await runPermitted(dock, permit, signal);
  if (isError) throw new Error(`${CHECK_FAILED}\n${asData("output", text)}`);
}

/** A saved flow of the probe's passes the gate as the model's own replay would. */
async function replay(dock: Dock, flow: string, signal?: AbortSignal): Promise<void> {
  const input = { action: "errors", flow: flow || " " } as const;
  const { text, isError } = await callFeatureTool(dock, "probe", input, { signal }).catch((cause) => {
    const refusal = refusalOf(cause);
    if (refusal) throw new Error(`${CHECK_REFUSED} ${refusal.reason}`, { cause });
    return { text: messageOf(cause), isError: true };
  });
  if (isError) throw new Error(`${CHECK_FAILED}\n${asData("output", text)}`);
}
