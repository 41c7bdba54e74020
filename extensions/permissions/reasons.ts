import type { Reason } from "./rules/types.ts";

/** Why a call asks: one fixed sentence each. The user reads it in the dialog; with no UI the model does. */
export const REASONS = {
  secrets: "It may read or change a secret.",
  protected_path: "It touches a protected path.",
  outside_roots: "It reaches outside the project.",
  privilege: "It needs other rights, or changes the system.",
  destructive: "It may destroy something that cannot be brought back.",
  network: "It uses the network, or installs or publishes something.",
  hidden_command: "It runs code that cannot be checked beforehand.",
  persistence: "It may keep running after the call has ended.",
  untrusted_project_code: "It runs code of a project that is not trusted.",
  unproven: "No rule shows it to be safe.",
  unsaved_work: "It replaces content that git cannot restore.",
  server: "It starts a server that keeps running.",
  other_tool: "It may change things, and no rule can check it.",
  ask_mode: "In ask mode every change and every command needs approval.",
  broken_context: "The rules cannot be relied on in this set-up.",
  windows_command: "No rule can check a command on Windows.",
  windows_path: "Windows may open another file than this path seems to name.",
  rule_error: "The rules failed on this call.",
  model_ask: "Auto's model was not sure that it is safe and wanted.",
  model_failed: "Auto's model gave no usable answer.",
  model_paused: "Auto's model is paused after three failures.",
} satisfies Record<Reason, string> & Record<string, string>;

export type AskReason = keyof typeof REASONS;
