// Writes the JSON declarations, and then docs/reference.md from what the features really register. With --check it
// only compares.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  createAgentSession,
  DefaultResourceLoader,
  SessionManager,
  type ToolInfo,
} from "@earendil-works/pi-coding-agent";
import { usageOf } from "../lib/app/commands.ts";
import { describeSchema } from "../lib/base/describe-schema.ts";
import type { JsonSchema } from "../lib/base/schema.ts";
import { type SettingNode, settingsSchema } from "../lib/session/settings/schema.ts";
import { declarations } from "./declarations.ts";
import { makeHome, PACKAGE } from "./scripted/home.ts";

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

function parameterRows({ properties = {}, required = [] }: JsonSchema, prefix = ""): string[][] {
  return Object.entries(properties).flatMap(([name, node]) => [
    [`\`${prefix}${name}${required.includes(name) ? "" : "?"}\``, describeSchema(node), node.description ?? ""],
    ...parameterRows(node.items ?? node, `${prefix}${name}${node.items ? "[]" : ""}.`),
  ]);
}

function toolSection({ name, description, parameters, exposure }: ToolInfo, active: string[]): string {
  const rows = parameterRows(parameters);
  const declared = active.includes(name) ? "Always declared." : "Declared when it is first needed.";
  const loaded = exposure === "deferred" ? "Deferred: the model loads it with `tool_search`." : declared;
  const parts = [`### \`${name}\``, loaded, description.replace(/^/gm, "> ")];
  return [...parts, rows.length > 0 ? table(["Parameter", "Value", "Meaning"], rows) : "No parameters."].join("\n\n");
}

function commandRows(feature: string, name: string): string[][] {
  const usage = usageOf(feature, name);
  if (!usage) throw new Error(`/${name} has no usage. Add it to extensions/${feature}/help.json.`);
  const head = [`/${name}`, usage.optionsOf].filter(Boolean).join(" ");
  const options = Object.entries(usage.options ?? {}).map(([option, meaning]) => [`${head} ${option}`, meaning]);
  return [...Object.entries(usage.forms), ...options].map(([typed, meaning]) => [`\`${typed}\``, `${meaning}`]);
}

function settingRows(node: SettingNode, path: string): string[][] {
  if (node.properties) {
    return Object.entries(node.properties).flatMap(([key, child]) => settingRows(child, `${path}.${key}`));
  }
  const meaning = [
    node.description,
    node.guards && "**Guard.**",
    node.userOnly && "**User's file only.**",
    node.projectAdds && "**A project adds to it.**",
    node.stricter && "**A project may only tighten it.**",
  ]
    .filter(Boolean)
    .join(" ");
  return [[`\`${path}\``, describeSchema(node), `\`${JSON.stringify(node.default)}\``, meaning]];
}

function pageLinks(): string {
  const folder = join(PACKAGE, "docs/reference");
  const titleOf = (page: string): string | undefined => readFileSync(join(folder, page), "utf8").match(/^# (.+)/)?.[1];
  const pages = readdirSync(folder).filter((name) => name.endsWith(".md"));
  return pages
    .sort()
    .map((page) => `- [${titleOf(page)}](reference/${page})`)
    .join("\n");
}

async function render(cwd: string, agentDir: string): Promise<string> {
  const resourceLoader = new DefaultResourceLoader({ cwd, agentDir, additionalExtensionPaths: [PACKAGE] });
  await resourceLoader.reload();
  const sessionManager = SessionManager.inMemory(cwd);
  const { session } = await createAgentSession({ cwd, agentDir, resourceLoader, sessionManager });
  await session.bindExtensions({});
  const tools = session.getAllTools().filter(({ sourceInfo }) => sourceInfo.source !== "builtin");
  const commands = session.extensionRunner
    .getRegisteredCommands()
    .flatMap(({ name, sourceInfo }) => commandRows(basename(dirname(sourceInfo.path)), name));
  const flags = [...session.extensionRunner.getFlags().values()].map((it) => [`\`--${it.name}\``, `${it.description}`]);
  const active = session.getActiveToolNames();
  session.dispose();
  return `${[
    "# Reference",
    "Generated from the schemas by `npm run docs`. Do not edit it by hand.",
    "This page lists every [command](#commands-and-flags), [setting](#settings) and [tool](#tools).",
    "## Limits, formats and stored files",
    pageLinks(),
    "## Commands and flags",
    "Type `help` after any command for its forms and an example. Words in capitals stand for your own text, and " +
      "what is in brackets may be left out. [More on typing commands](reference/commands.md).",
    table(["Name", "What it does"], [...commands, ...flags]),
    "## Settings",
    "They go under `drydock` in pi's `settings.json`: the user's, or a trusted project's, which wins. They are read " +
      "at start and on `/reload`. A wrong entry is named once with its file and line, and its default holds. While a " +
      "guard cannot be understood, [every change asks](reference/permissions.md#when-the-settings-have-a-mistake).",
    table(["Setting", "Value", "Default", "Meaning"], settingRows(settingsSchema, "drydock")),
    "## Tools",
    "The quoted text is what the model reads. `pi --tools +NAME` declares a deferred tool from the start.",
    ...tools.map((tool) => toolSection(tool, active)),
  ].join("\n\n")}\n`;
}

function keep(path: string, text: string): void {
  if (!process.argv.includes("--check")) writeFileSync(join(PACKAGE, path), text);
  else if (readFileSync(join(PACKAGE, path), "utf8") !== text) {
    console.error(`${path} is out of date. Run \`npm run docs\` and commit it.`);
    process.exitCode = 1;
  }
}

for (const [path, text] of await declarations()) keep(path, text);
const home = makeHome("http://127.0.0.1:9/v1");
process.env.HOME = home.path;
process.env.PI_CODING_AGENT_DIR = home.agentDir;
keep("docs/reference.md", await render(home.path, home.agentDir).finally(home.remove));
