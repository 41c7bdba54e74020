import { MASK } from "../../base/secrets/found.ts";
import { oneLine } from "../../base/text.ts";
import { ABOUT_MASKS } from "../secrets/prompt.ts";
import type { UserMessage } from "./mailbox.ts";
import type { LaneSpec } from "./types.ts";

export const SUBMIT_DESCRIPTION = "Hand in your answer. Call it once, when you are done; it ends your work.";
export const SUBMITTED = "Received.";
export const ANSWER_BY_TOOL = "Give your answer by calling the submit tool. Nobody reads anything else that you write.";
export const ANSWER_BY_NAMED_TOOL =
  "Give your answer by calling the tool that your task names at its end. Nobody reads anything else that you write.";

export const ANSWER_AS_TEXT = "Your last message is your answer. Make it complete: nobody reads the earlier ones.";

export const ANSWER_AS_JSON = "Your last message is your answer: one JSON object that fits the output schema.";

export function jsonReminder(problem: string): string {
  return `An earlier attempt at this task ended without a valid answer (${problem}). End with the JSON object alone.`;
}

/** The texts of a lane's first message: what it shares with other lanes, if anything, and then its own. */
export function firstMessage({ shared, prompt, answerTools }: LaneSpec): string[] {
  const own = answerTools ? `${prompt}\n\nAnswer by calling the ${answerTools.own} tool.` : prompt;
  return shared?.trim() ? [shared, own] : [own];
}

/** `tool` is the one that the lane answers by, if it has one. */
function answerNow(tool?: string): string {
  return `${tool ? `Call the ${tool} tool` : "Write your answer"} now, with what you have.`;
}

export function reminder(tool?: string): string {
  return `You have not answered yet. ${answerNow(tool)}`;
}

export function finalWarning(cause: string, tool?: string): string {
  return `This task is being ended, because ${cause}. ${answerNow(tool)} Any other call ends it with no answer.`;
}

export function wrongTool(called: string, own: string): string {
  return `${called} is for another task. Give your answer by calling ${own}.`;
}

export function filesAreIn(folder: string): string {
  return `Your working folder is ${folder}. Run every command there, with that as its workdir.`;
}

export function folderRules(path: string, content: string): string {
  return `The project's rules for the folder of ${path}:\n${content}`;
}

export function fromUser(text: string): string {
  const masks = text.includes(MASK) ? `\n\n${ABOUT_MASKS}` : "";
  return `The user, who is watching your work, writes:\n\n${text}${masks}\n\nHeed this and go on. No reply reaches them: end with your whole answer to the task, in the way that you were told.`;
}

/** For the conversation's model, as are the next two. */
export function userWrote(label: string, { text, read }: UserMessage): string {
  const lane = `lane "${oneLine(label, 60)}"`;
  return `The user wrote to ${lane}${read ? "" : ", which ended before it had read this"}: ${oneLine(text, 500)}`;
}

export function backgroundStarted(id: string, title: string): string {
  return `Running in the background as ${id}: ${title}. Its result will be sent to you when it ends. Do not poll, sleep or start it again, and leave its files to it: go on with other work, or end your turn.`;
}

export function backgroundEnded(id: string, how: string): string {
  return `Background ${id} ${how}.`;
}
