// One conversation in an editor. Its pi session is replaced by a reload; its id, folder and file stay.

import { existsSync } from "node:fs";
import type { ContentBlock, McpServer, StopReason } from "@agentclientprotocol/sdk";
import {
  type ExtensionCommandContextActions,
  type ExtensionFactory,
  SessionManager,
} from "@earendil-works/pi-coding-agent";
import { lazy } from "../lib/base/lazy.ts";
import { messageOf, oneLine } from "../lib/base/text.ts";
import { GOAL_CHANNEL, type Goal, goalOn } from "../lib/domain/goal.ts";
import { writeSessionFile } from "../lib/host/session-file.ts";
import type { Editor } from "../lib/ui/editor.ts";
import { activityOf } from "../lib/work/activity/activity.ts";
import type { Approver } from "../lib/work/gate/approval.ts";
import type { ClientChannel } from "./client-channel.ts";
import { invalidParams, noModelError } from "./errors.ts";
import { replay } from "./history.ts";
import { withCheckedImages } from "./images.ts";
import { log } from "./log.ts";
import { clientMcp } from "./mcp.ts";
import { commandsOf, type Options, optionsOf, setOption } from "./options.ts";
import { readPrompt } from "./prompt.ts";
import { checkSize } from "./prompt-size.ts";
import { forgetEmptyThread } from "./saved.ts";
import { endSession, type LiveSession, type SessionOptions } from "./session.ts";
import { askTrust, trustStatusOf } from "./trust.ts";
import { aborted, hasModel, Turns } from "./turns.ts";
import { uiFor } from "./ui.ts";
import { Updates } from "./updates.ts";

export type SessionFactory = (recipe: Omit<SessionOptions, "flags">) => Promise<LiveSession>;

export class Thread {
  readonly #channel: ClientChannel;
  readonly #manager: SessionManager;
  readonly #mcp: ExtensionFactory;
  readonly #make: SessionFactory;
  readonly #updates: Updates;
  readonly #reported = new Set<string>();
  /** What the client chose, which a reload must not undo. */
  readonly #chosen = new Map<string, unknown>();
  readonly #prompts = new Set<AbortController>();
  #live!: LiveSession;
  #turns!: Turns;
  #question: string | undefined;
  /** Prompts wait for the start and each other. */
  #queue: Promise<unknown> = Promise.resolve();
  /** A session that is starting or being replaced. */
  #starting: Promise<unknown> = Promise.resolve();
  #sent = { options: "", mode: "", commands: "" };
  #isSaved = false;
  #closed = false;

  constructor(channel: ClientChannel, manager: SessionManager, servers: McpServer[], make: SessionFactory) {
    this.#channel = channel;
    this.#manager = manager;
    this.#mcp = clientMcp(servers, manager.getCwd(), (text) => channel.say(`Warning: ${text}`));
    this.#make = make;
    this.#updates = new Updates(channel, manager.getCwd());
  }

  get isBusy(): boolean {
    return this.#prompts.size > 0 || !this.#live.session.isIdle || activityOf(this.#live.dock).pending;
  }

  async start(): Promise<void> {
    this.#starting = this.#load();
    // An extension that asks as it starts can be answered only in the first prompt.
    await Promise.race([this.#starting, this.#channel.wanted.promise]);
    if (!(await hasModel(this.#live))) {
      await this.close();
      throw noModelError();
    }
    this.#queue = this.#starting
      .then(() => this.#sync())
      .catch((error) => this.#channel.say(`Error: ${messageOf(error)}`));
  }

  replay(): void {
    replay(this.#manager.getBranch(), this.#manager.getCwd(), (update) => this.#channel.sendNow(update));
  }

  /** Gives the answer to the request that opened the thread. All other updates are sent after that answer. */
  introduce(): Options {
    this.#sent.commands = "";
    setImmediate(() => {
      if (this.#closed) return;
      this.#sync();
      this.#updates.plan(goalOn(this.#manager.getBranch()), { again: true });
      if (this.#isSaved) this.#updates.usage(this.#live.session);
      this.#channel.open();
    });
    const options = optionsOf(this.#live);
    Object.assign(this.#sent, { options: JSON.stringify(options.configOptions), mode: options.modes?.currentModeId });
    return options;
  }

  async prompt(blocks: ContentBlock[], request: AbortSignal): Promise<StopReason> {
    const own = new AbortController();
    const cancel = (): void => this.cancel();
    request.addEventListener("abort", cancel);
    this.#prompts.add(own);
    const before = this.#queue;
    const turn = this.#channel.duringPrompt(() =>
      Promise.race([before, aborted(own.signal)]).then(() => this.#run(blocks, own.signal)),
    );
    this.#queue = Promise.allSettled([before, turn]);
    try {
      return await turn;
    } finally {
      this.#prompts.delete(own);
      request.removeEventListener("abort", cancel);
    }
  }

  cancel(): void {
    for (const prompt of this.#prompts) prompt.abort();
    if (!this.#live.dock.closing.aborted) this.#turns.cancel();
    this.#channel.withdraw();
  }

  async set(id: string, value: unknown): Promise<Options> {
    await this.#starting;
    await setOption(this.#live, id, value);
    // The mode is saved in the conversation, so it survives a reload by itself. A new model brings its own thinking
    // level.
    if (id === "model") this.#chosen.clear();
    if (id !== "mode") this.#chosen.set(id, value);
    this.#sync();
    return optionsOf(this.#live);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.cancel();
    await this.#starting.catch(() => {});
    if (!this.#live.dock.closing.aborted) await endSession(this.#live);
  }

  async #run(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    if (!signal.aborted)
      await this.#askTrustIfNeeded(signal).catch((error) => this.#channel.say(`Error: ${messageOf(error)}`));
    if (signal.aborted) return "cancelled";
    if (this.#live.dock.closing.aborted) throw invalidParams("This thread did not reload. Open it again.");
    const prompt = withCheckedImages(
      readPrompt(blocks, (name) => commandsOf(this.#live).some((it) => it.name === name)),
    );
    checkSize(prompt, this.#live.session.model?.contextWindow ?? 0);
    if (!this.#isSaved && !prompt.text.startsWith("/")) this.#updates.title(prompt.text);
    try {
      if (prompt.text !== "/reload" || this.#live.session.extensionRunner.getCommand("reload")) {
        return await this.#turns.run(prompt, signal, () => this.#prompts.size > 1);
      }
      await this.#reload();
      await this.#turns.attach(prompt.attached);
      this.#channel.say("Reloaded.");
      return signal.aborted ? "cancelled" : "end_turn";
    } finally {
      this.#ensureSaved(prompt.text);
      if (!this.#closed) {
        this.#sync();
        this.#updates.usage(this.#live.session);
      }
    }
  }

  async #load(): Promise<void> {
    const [channel, updates, manager] = [this.#channel, this.#updates, this.#manager];
    const report = (text: string): void => {
      if (!this.#reported.has(text)) channel.say(`Warning: ${text}`);
      this.#reported.add(text);
    };
    const { trusted, question, problem } = await trustStatusOf(manager.getCwd());
    this.#question = question;
    if (problem) report(problem);
    const editor: Editor = {
      hasForms: channel.hasForms,
      get unshown(): number {
        return channel.unshown;
      },
      get cancelled(): AbortSignal {
        return channel.withdrawn;
      },
      form: (...given) => channel.form(...given),
      askTrust: (text) => askTrust(channel, manager.getCwd(), text),
    };
    const approve: Approver = async (approval, signal) =>
      (await lazy(() => import("./approval.ts"))).approve(channel, updates.calls, this.#live.dock, approval, signal);
    this.#live = await this.#make({ manager, mcp: this.#mcp, trusted, editor, approve, report });
    const { session, dock } = this.#live;
    this.#isSaved = existsSync(manager.getSessionFile() ?? "");
    session.subscribe((event) => {
      updates.event(event);
      if (event.type === "turn_end") updates.usage(session);
      if (event.type === "turn_start") this.#ensureSaved();
      if (event.type === "thinking_level_changed" || event.type === "turn_end") this.#sync();
    });
    this.#turns = new Turns(this.#live, (text) => channel.say(text));
    channel.isCancelled = () => this.#closed || this.#turns.isCancelled;
    dock.pi.events.on(GOAL_CHANNEL, (goal) => updates.plan(goal as Goal | null));
    await session.bindExtensions({
      mode: "rpc",
      uiContext: uiFor(channel, () => updates.lanes(dock.closing.aborted ? [] : activityOf(dock).list())),
      commandContextActions: this.#actions(),
      shutdownHandler: () => channel.say("An extension asked pi to quit. Close the thread to end it."),
      onError: ({ extensionPath, event, error, stack }) => {
        log(`${extensionPath} failed in ${event}: ${stack ?? error}`);
        channel.say(`Error: ${extensionPath} failed: ${error}`);
      },
    });
    // The client's choices are applied after the extensions have started, or the model set by /repo-model would replace
    // them.
    for (const [id, value] of this.#chosen)
      await setOption(this.#live, id, value).catch((error) => report(messageOf(error)));
  }

  /** Replaces the session. pi's own reload would keep its old answer about trust, and reset what other threads use. */
  async #reload(): Promise<void> {
    this.#starting = endSession(this.#live).then(() => this.#load());
    await this.#starting;
    await this.#askTrustIfNeeded();
  }

  /** The question is asked once, unless the prompt is cancelled while it is open. */
  async #askTrustIfNeeded(prompt?: AbortSignal): Promise<void> {
    const question = this.#question;
    if (this.#closed || !question) return;
    this.#question = undefined;
    const yes = await askTrust(this.#channel, this.#manager.getCwd(), question);
    if (this.#closed) return;
    if (!yes && prompt?.aborted) this.#question = question;
    if (yes) await this.#reload();
    else if (this.#sent.options) this.#sync();
  }

  #actions(): ExtensionCommandContextActions {
    const { session } = this.#live;
    const refuse = async (): Promise<{ cancelled: boolean }> => {
      this.#channel.say("A thread in an editor stays one conversation. Start another from the editor.");
      return { cancelled: true };
    };
    return {
      waitForIdle: () => session.waitForIdle(),
      navigateTree: (target, options) => session.navigateTree(target, options),
      reload: () => this.#reload(),
      newSession: refuse,
      fork: refuse,
      switchSession: async (path) => {
        const id = SessionManager.open(path).getSessionId();
        this.#channel.say(
          `A thread in an editor stays one conversation. Open ${id} from the editor's list of threads.`,
        );
        return { cancelled: true };
      },
    };
  }

  /** Tells the client of options and commands that have changed. */
  #sync(): void {
    if (this.#live.dock.closing.aborted) return;
    const { modes, configOptions } = optionsOf(this.#live);
    const availableCommands = commandsOf(this.#live);
    const now = {
      options: JSON.stringify(configOptions),
      mode: modes?.currentModeId ?? "",
      commands: JSON.stringify(availableCommands),
    };
    const before = this.#sent;
    // Nothing is sent before `introduce`, whose answer includes the options.
    if (!before.options) return;
    this.#sent = now;
    if (now.commands !== before.commands)
      this.#channel.send({ sessionUpdate: "available_commands_update", availableCommands });
    if (modes && now.mode !== before.mode)
      this.#channel.send({ sessionUpdate: "current_mode_update", currentModeId: now.mode });
    if (now.options !== before.options) this.#channel.send({ sessionUpdate: "config_option_update", configOptions });
  }

  /** pi writes no file before the first message, which would lose the report of a thread that only ran a command. */
  #ensureSaved(typed?: string): void {
    const manager = this.#manager;
    const file = manager.getSessionFile();
    if (this.#isSaved || !file) return;
    if (!existsSync(file)) {
      if (!typed || !manager.getEntries().some((entry) => entry.type === "custom_message" && entry.display)) return;
      if (!manager.getSessionName()) {
        manager.appendSessionInfo(oneLine(typed, 100));
        this.#updates.title(typed);
      }
      // Reading the file back tells pi that it exists, so that pi appends to it.
      manager.setSessionFile(writeSessionFile(manager, manager.getEntries()));
    }
    this.#isSaved = true;
    forgetEmptyThread(manager.getSessionId()).catch((error) => log(messageOf(error)));
  }
}
