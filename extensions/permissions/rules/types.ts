/** Where a call is judged. */
export interface RuleContext {
  /** Real paths, both. */
  project: string;
  extraRoots: string[];
  /** The user's globs: absolute, from `~`, or at any depth. */
  protected: string[];
  vouched: boolean;
}

/** `unproven` is the reason of every command that meets no floor rule and is not shown to be safe. */
export type Reason =
  | "secrets"
  | "protected_path"
  | "outside_roots"
  | "privilege"
  | "destructive"
  | "network"
  | "hidden_command"
  | "persistence"
  | "untrusted_project_code"
  | "unproven";

/** `rule` is a fixed id: it never holds command text or a file name. */
export interface RuleMatch {
  reason: Reason;
  rule: string;
}
