// pi's dialogs in an editor: a form where it has them, else a permission request's choices.
import type { ExtensionUIContext, ExtensionUIDialogOptions, Theme } from "@earendil-works/pi-coding-agent";
import { fenced, oneLine, stripControls } from "../lib/base/text.ts";
import { currentTheme } from "../lib/host/process.ts";
import { IN_EDITOR } from "../lib/ui/editor.ts";
import type { Option } from "./by-kind.ts";
import { textContent } from "./calls.ts";
import { type ClientChannel, ownMessage } from "./client-channel.ts";
import { asMarkdown } from "./markdown.ts";

const MAX_TITLE = 200;
const DISMISS: Option = { name: "Dismiss", kind: "reject_once" };

const nothing = (): undefined => undefined;

export function uiFor(channel: ClientChannel, onWidget: () => void): ExtensionUIContext {
  const choose = (text: string, options: Option[], signal?: AbortSignal): Promise<number | undefined> => {
    const title = oneLine(text.split("\n")[0] ?? "", MAX_TITLE);
    return channel.question({ title, content: title === text ? [] : [textContent(asMarkdown(text))] }, options, signal);
  };
  const type = async (title: string, field: object, signal?: AbortSignal): Promise<string | undefined> => {
    const filled = await channel.form(
      stripControls(title),
      { properties: { text: { type: "string", title: "Answer", ...field } } },
      signal,
    );
    return filled && String(filled.text ?? "");
  };
  return {
    ...{ [IN_EDITOR]: true },
    async select(title, labels, options) {
      const signal = signalOf(options);
      if (labels.length === 0) return undefined;
      if (!channel.hasForms) {
        const offered = labels.map((label): Option => ({ name: stripControls(label), kind: "allow_once" }));
        return labels[(await choose(title, [...offered, DISMISS], signal)) ?? -1];
      }
      const oneOf = labels.map((label, index) => ({ const: String(index), title: stripControls(label) }));
      const schema = {
        properties: { choice: { type: "string" as const, title: "Answer", oneOf } },
        required: ["choice"],
      };
      const filled = await channel.form(stripControls(title), schema, signal);
      return labels.find((_, index) => String(index) === filled?.choice);
    },
    async confirm(title, message, options) {
      const [text, signal] = [`${title}\n${message}`.trim(), signalOf(options)];
      if (!channel.hasForms) {
        return (
          (await choose(
            text,
            [
              { name: "Yes", kind: "allow_once" },
              { name: "No", kind: "reject_once" },
            ],
            signal,
          )) === 0
        );
      }
      const schema = { properties: { yes: { type: "boolean" as const, title: "Yes" } }, required: ["yes"] };
      return (await channel.form(stripControls(text), schema, signal))?.yes === true;
    },
    input: (title, hint, options) => type(title, hint ? { description: hint } : {}, signalOf(options)),
    async editor(title, text) {
      if (channel.hasForms || !text) return type(title, text ? { default: text } : {});
      const draft = fenced(stripControls(text));
      // A client need not show a request's content. One that is known not to gets it in the title.
      if (!channel.byKind) channel.send(ownMessage(draft));
      const about = { title: oneLine(title, MAX_TITLE), content: [textContent(draft)] };
      return (await channel.question(about, [{ name: "Use as it is", kind: "allow_once" }, DISMISS])) === 0
        ? text
        : undefined;
    },
    async custom<T>(): Promise<T> {
      channel.unshown++;
      channel.say("An extension's screen was never shown: it needs pi in a terminal.");
      return undefined as T;
    },
    notify: (text, level = "info") =>
      channel.say(level === "info" ? text : `${level === "error" ? "Error" : "Warning"}: ${text}`),
    setWidget: onWidget,
    get theme(): Theme {
      return currentTheme();
    },
    setTheme: () => ({ success: false, error: "The editor has its own theme." }),
    getAllThemes: () => [],
    getEditorText: () => "",
    getToolsExpanded: () => false,
    onTerminalInput: () => nothing,
    addAutocompleteProvider: nothing,
    getEditorComponent: nothing,
    getTheme: nothing,
    pasteToEditor: nothing,
    setEditorComponent: nothing,
    setEditorText: nothing,
    setFooter: nothing,
    setHeader: nothing,
    setHiddenThinkingLabel: nothing,
    setStatus: nothing,
    setTitle: nothing,
    setToolsExpanded: nothing,
    setWorkingIndicator: nothing,
    setWorkingMessage: nothing,
    setWorkingVisible: nothing,
  };
}

function signalOf({ signal, timeout }: ExtensionUIDialogOptions = {}): AbortSignal {
  const late = new AbortController();
  if (timeout) setTimeout(() => late.abort(), timeout).unref();
  return AbortSignal.any([late.signal, ...(signal ? [signal] : [])]);
}
