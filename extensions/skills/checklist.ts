// The list of skills that both the terminal's screen and the plain dialogs show and edit.
import type { Skill } from "@earendil-works/pi-coding-agent";
import { equalsIgnoringCase } from "../../lib/base/schema.ts";
import { count, oneLine } from "../../lib/base/text.ts";
import { tokensOf } from "./listing.ts";
import { type Disabled, isOff } from "./store.ts";

export interface Row {
  name: string;
  description: string;
  tokens: number;
}

export class Checklist {
  readonly rows: Row[];
  disabled: Disabled;

  constructor(skills: readonly Skill[], disabled: Disabled) {
    this.rows = skills
      .map((skill) => ({ name: skill.name, description: skill.description, tokens: tokensOf(skill) }))
      .sort((a, b) => a.name.localeCompare(b.name));
    this.disabled = disabled;
  }

  /** Names of skills that are not installed here stay: another worktree may have them. */
  toggle({ name }: Row): void {
    const off = this.disabled === "ALL" ? this.rows.map((row) => row.name) : this.disabled;
    this.disabled = isOff(off, name) ? off.filter((it) => !equalsIgnoringCase(it, name)) : [...off, name].sort();
  }

  box(row: Row): string {
    return isOff(this.disabled, row.name) ? "[ ]" : "[x]";
  }

  cost({ tokens }: Row): string {
    return tokens > 0 ? `~${count(tokens, "token")}` : "manual only";
  }

  line(row: Row): string {
    return `${this.box(row)} ${oneLine(row.name)} (${this.cost(row)})`;
  }

  summary(): string {
    if (this.disabled === "ALL") return "all off, later ones too";
    const on = this.rows.filter((row) => !isOff(this.disabled, row.name));
    const tokens = on.reduce((sum, row) => sum + row.tokens, 0);
    return `${on.length} of ${this.rows.length} on, ~${count(tokens, "token")}`;
  }
}
