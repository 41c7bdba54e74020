// The protocol's methods, over the threads that are open.
import { statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import {
  type AgentApp,
  type AgentContext,
  type AuthMethod,
  agent,
  type ClientCapabilities,
  type InitializeRequest,
  type InitializeResponse,
  type McpServer,
  type NewSessionRequest,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
  type ResumeSessionRequest,
} from "@agentclientprotocol/sdk";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { lazy } from "../lib/base/lazy.ts";
import { messageOf, oneLine } from "../lib/base/text.ts";
import { manifest, PACKAGE } from "../lib/host/package.ts";
import { showsByKind } from "./by-kind.ts";
import { ClientChannel, type ClientTraits } from "./client-channel.ts";
import { invalidParams } from "./errors.ts";
import { log } from "./log.ts";
import type { Options } from "./options.ts";
import { findSaved, rememberEmptyThread, sessionDirOf } from "./saved.ts";
import { makeSession } from "./session.ts";
import { type SessionFactory, Thread } from "./thread.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const MAX_THREADS = 200;
const LOGIN = { id: "pi-login", name: "Log in with pi", description: "Choose a model provider in pi's own login" };

export class Agent {
  readonly #threads = new Map<string, Thread>();
  /**
   * The open or close that is under way, by thread id. They run in turn, since two sessions must never write one file.
   */
  readonly #pendingById = new Map<string, Promise<unknown>>();
  readonly #make: SessionFactory;
  #traits: ClientTraits;
  #closing = false;

  constructor(flags: Map<string, string>, byKind: boolean) {
    this.#traits = { capabilities: {}, byKind };
    let last: Promise<unknown> = Promise.resolve();
    this.#make = (recipe) => {
      const made = last.then(() => makeSession({ ...recipe, flags }));
      last = made.catch(() => {});
      return made;
    };
  }

  app(): AgentApp {
    return agent({ name: manifest.name })
      .onRequest("initialize", ({ params }) => this.#initialize(params))
      .onRequest("authenticate", ({ params }) => {
        // Each new thread reads the credentials afresh, so there is nothing to do.
        if (params.methodId !== LOGIN.id) throw invalidParams("Log in with `pi-drydock-acp --setup` in a terminal.");
      })
      .onRequest("session/new", ({ params, client }) => withProtocolErrors(() => this.#create(params, client)))
      .onRequest("session/load", ({ params, client }) => withProtocolErrors(() => this.#reopen(params, client, true)))
      .onRequest("session/resume", ({ params, client }) =>
        withProtocolErrors(() => this.#reopen(params, client, false)),
      )
      .onRequest("session/list", ({ params }) =>
        withProtocolErrors(async () => (await lazy(() => import("./list.ts"))).listThreads(params)),
      )
      .onRequest("session/close", ({ params: { sessionId } }) =>
        withProtocolErrors(() => this.#serialized(sessionId, () => this.#close(sessionId))),
      )
      .onRequest("session/prompt", ({ params, signal }) =>
        withProtocolErrors(async () => ({
          stopReason: await this.#thread(params.sessionId).prompt(params.prompt, signal),
        })),
      )
      .onRequest("session/set_mode", ({ params }) =>
        withProtocolErrors(async () => void (await this.#thread(params.sessionId).set("mode", params.modeId))),
      )
      .onRequest("session/set_config_option", ({ params: { sessionId, configId, value } }) =>
        withProtocolErrors(async () => ({
          configOptions: (await this.#thread(sessionId).set(configId, value)).configOptions,
        })),
      )
      .onNotification("session/cancel", ({ params }) => this.#threads.get(params.sessionId)?.cancel());
  }

  async closeAll(): Promise<void> {
    this.#closing = true;
    const ids = new Set([...this.#threads.keys(), ...this.#pendingById.keys()]);
    await Promise.allSettled([...ids].map((id) => this.#serialized(id, () => this.#close(id))));
  }

  #initialize({ clientCapabilities, clientInfo }: InitializeRequest): InitializeResponse {
    const capabilities = clientCapabilities ?? {};
    this.#traits = { capabilities, byKind: this.#traits.byKind || showsByKind(clientInfo) };
    return {
      protocolVersion: PROTOCOL_VERSION,
      agentInfo: { name: "pi-drydock-acp", title: "pi with pi-drydock", version: manifest.version },
      agentCapabilities: {
        loadSession: true,
        promptCapabilities: { image: true, embeddedContext: true },
        mcpCapabilities: { http: true, sse: false },
        sessionCapabilities: { list: {}, resume: {}, close: {} },
      },
      authMethods: loginsFor(capabilities),
    };
  }

  async #create(
    { cwd: given, mcpServers, _meta }: NewSessionRequest,
    client: AgentContext,
  ): Promise<NewSessionResponse> {
    if (!isAbsolute(given)) throw invalidParams(`cwd must be an absolute path, and is "${oneLine(given)}".`);
    const cwd = resolve(given);
    if (!isFolder(cwd)) throw invalidParams(`There is no folder ${oneLine(cwd)}.`);
    const id = _meta?.sessionId ?? undefined;
    if (id !== undefined && (typeof id !== "string" || !UUID.test(id)))
      throw invalidParams("_meta.sessionId must be a UUID.");
    const manager = SessionManager.create(cwd, sessionDirOf(cwd), { id });
    const sessionId = manager.getSessionId();
    return this.#serialized(sessionId, async () => {
      if (id && (this.#threads.has(id) || (await findSaved(id, cwd))))
        throw invalidParams(`The id ${id} is in use. Load it, or choose another.`);
      const thread = await this.#open(manager, mcpServers, client);
      // Queued, so that it runs after the answer is sent, which need not wait for the disk, and before any close of the
      // thread.
      this.#serialized(sessionId, () => setImmediate().then(() => rememberEmptyThread(sessionId, cwd))).catch((error) =>
        log(`${sessionId} was not noted: ${messageOf(error)}`),
      );
      return { sessionId, ...thread.introduce() };
    });
  }

  #reopen(
    { sessionId: id, cwd: named, mcpServers }: ResumeSessionRequest,
    client: AgentContext,
    withHistory: boolean,
  ): Promise<Options> {
    return this.#serialized(id, async () => {
      let thread = this.#threads.get(id);
      // An idle thread is read from disk again, since the user may have continued it in a terminal.
      if (!thread?.isBusy) {
        if (thread) await this.#close(id);
        const saved = await findSaved(id, isAbsolute(named) ? named : undefined);
        if (!saved) throw threadNotFound(id, "No saved thread has the id");
        const { file, cwd } = saved;
        if (!isFolder(cwd))
          throw invalidParams(`This thread's folder ${oneLine(cwd)} is gone. Put it back, or fork the thread in pi.`);
        const manager = file ? SessionManager.open(file) : SessionManager.create(cwd, sessionDirOf(cwd), { id });
        thread = await this.#open(manager, mcpServers ?? [], client);
      }
      if (withHistory) thread.replay();
      return thread.introduce();
    });
  }

  async #open(manager: SessionManager, servers: McpServer[], client: AgentContext): Promise<Thread> {
    if (this.#closing) throw new Error("The agent is ending.");
    if (this.#threads.size >= MAX_THREADS) throw new Error(`${MAX_THREADS} threads are open. Close one first.`);
    const id = manager.getSessionId();
    const thread = new Thread(new ClientChannel(id, client, this.#traits), manager, servers, this.#make);
    await thread.start();
    this.#threads.set(id, thread);
    return thread;
  }

  async #close(id: string): Promise<void> {
    const thread = this.#thread(id);
    this.#threads.delete(id);
    await thread.close();
  }

  #thread(id: string): Thread {
    const thread = this.#threads.get(id);
    if (!thread) throw threadNotFound(id, "No open thread has the id");
    return thread;
  }

  #serialized<T>(id: string, work: () => Promise<T>): Promise<T> {
    const done = (this.#pendingById.get(id) ?? Promise.resolve()).then(work);
    const over: Promise<unknown> = done
      .catch(() => {})
      .then(() => this.#pendingById.get(id) === over && this.#pendingById.delete(id));
    this.#pendingById.set(id, over);
    return done;
  }
}

function loginsFor({ auth, _meta }: ClientCapabilities): AuthMethod[] {
  if (auth?.terminal) return [{ ...LOGIN, type: "terminal", args: ["--setup"] }];
  // The form that clients used before the protocol had one.
  const run = {
    command: process.execPath,
    args: [join(PACKAGE, "bin", "pi-drydock-acp.mjs"), "--setup"],
    label: LOGIN.name,
  };
  return _meta?.["terminal-auth"] === true ? [{ ...LOGIN, _meta: { "terminal-auth": run } }] : [];
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function threadNotFound(sessionId: string, words: string): RequestError {
  return new RequestError(-32002, `${words} "${oneLine(sessionId, 60)}".`, { sessionId });
}

/**
 * Puts a failure's message into the protocol error. Left to itself, the SDK answers "Internal error" and puts the
 * message where few clients show it.
 */
async function withProtocolErrors<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof RequestError) throw error;
    log((error as Error).stack ?? messageOf(error));
    throw Object.assign(new RequestError(-32603, messageOf(error)), { cause: error });
  }
}
