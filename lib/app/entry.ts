// What a feature's index.ts is given. An entry gets all this as values, since each import of its own would cost every start.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Static, TSchema } from "typebox";
import type { loader } from "../base/lazy.ts";
import type { Dock, Feature } from "../session/dock.ts";
import type { DataFrame } from "../ui/markup.ts";
import type { MessageLook } from "../ui/report-view.ts";
import type { Item } from "../work/activity/item.ts";
import type { Rule } from "../work/gate/rule.ts";
import type { ToolSpec } from "../work/gate/toolbox.ts";
import type { HeaderRule } from "../work/models/calls.ts";

export interface About extends Feature {
  /** It stays off on native Windows. lib/host/windows.ts has what `/drydock` then says. */
  posixOnly?: boolean;
  /** What it has running outside this conversation's activity list. Asked by `/ps` only. */
  elsewhere?: (dock: Dock) => Promise<Item[]>;
}

/** The usual drawing of a tool: its name and these words, then its result. */
export interface Drawing<Input> extends DataFrame {
  words(input: Partial<Input>): unknown[];
}

/** Its forms are in the feature's help.json. The handler is not called for `help`, nor for a mistyped word. */
export interface CommandSpec {
  description: string;
  /** Completions that help.json cannot list, such as the names of branches. */
  moreWords?(typed: string): Promise<string[]>;
  /** What it throws is shown to the user as an error. */
  handler(args: string, ctx: ExtensionCommandContext): Promise<unknown>;
}

export interface Entry {
  pi: ExtensionAPI;
  dock: Dock;
  /** Whether pi starts its terminal UI, which alone needs renderers. A factory has no `ctx.mode` to ask. */
  drawn: boolean;
  /** Whether the conversation is a thread of `pi-drydock-acp`. */
  inEditor: boolean;
  addTool<P extends TSchema, D>(tool: ToolSpec<P, D> & { drawing?: Drawing<Static<P>> }): void;
  addCommand(name: string, command: CommandSpec): void;
  /** Has the terminal draw the custom messages of this type as reports. */
  addReport(type: string, look?: MessageLook): void;
  /** Has the terminal draw the custom entries of this type, whose `line` starts with a mark such as `✓`. */
  addLine(type: string): void;
  /** The rule holds for the conversation, its codemode scripts, all lanes and our own calls. */
  addRule(rule: Rule): void;
  addHeaders(rule: HeaderRule): void;
  /** Whether this file is in DATA, so that an entry loads nothing for a user who never made it. */
  hasData(...path: string[]): boolean;
}

/** One session's mechanisms, put together. */
export interface App {
  dock: Dock;
  loader: typeof loader;
  entryFor(pi: ExtensionAPI, feature: string): Entry;
}
