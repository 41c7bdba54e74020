// The commands that `make` would run for its goals, as far as a makefile can be read without running it.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { expandGlob } from "../../../../lib/base/shell/globs.ts";
import { programAskRule, variableAskRule } from "../always-ask.ts";
import type { Use, Where } from "../types.ts";
import { PLAIN_VARIABLES } from "../variable-names.ts";
import { namesShipping, SHIPPING } from "./names.ts";
import { readText, running, UNREAD } from "./project.ts";
import { isGiven, knownOptions, valuesOf } from "./words.ts";

const MAX_DEPTH = 12;
const MAX_STEPS = 20_000;
const MAX_TARGETS = 150;
/** Stands for a value that only make can tell. To the shell it is a variable, which proves nothing. */
const UNKNOWN = "$UNKNOWN";
const DEFAULTS = { MAKE: "make", CC: "cc", CXX: "c++", AR: "ar", RM: "rm -f", SHELL: "/bin/sh" };
const FLAGS = "-s -k -B -n -w -r -j --silent --keep-going --always-make --dry-run --no-print-directory";

interface Rule {
  targets: string[];
  needs: string[];
  recipe: string[];
}

const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** What `%` stands for in a name that matches the pattern. */
function stemOf(pattern: string, name: string): string | undefined {
  const [start = "", end] = pattern.split("%");
  if (end === undefined) return pattern === name ? "" : undefined;
  return name.startsWith(start) && name.endsWith(end) ? name.slice(start.length, name.length - end.length) : undefined;
}

function replaced(from: string, to: string, text: string): string {
  return wordsOf(text)
    .map((word) => {
      const stem = stemOf(from, word);
      return stem === undefined ? word : to.replace("%", () => stem);
    })
    .join(" ");
}

class Makefile {
  unsure = false;
  readonly commands: string[] = [];
  readonly rules: Rule[] = [];
  readonly used = new Set<string>();
  private readonly values: Map<string, string>;
  /** Variables that a condition or a target sets, so that their value is only one of several. */
  private readonly varying = new Set<string>();
  private readonly files: string[] = [];
  private steps = 0;
  private readonly folder: string;
  private readonly given: Map<string, string>;
  private readonly where: Where;

  constructor(folder: string, given: Map<string, string>, where: Where) {
    this.folder = folder;
    this.given = given;
    this.where = where;
    this.values = new Map(Object.entries({ ...DEFAULTS, CURDIR: folder, PWD: folder }));
  }

  read(file: string, depth = 0): void {
    this.files.push(file);
    const text = depth < MAX_DEPTH ? readText(resolve(this.folder, file), this.where) : undefined;
    // A generated makefile is mostly its generator's machinery.
    if (text === undefined || /generated (by automake|file: DO NOT EDIT)/.test(text)) {
      this.unsure = true;
      return;
    }
    let rule: Rule | undefined;
    let conditions = 0;
    const lines = text.replace(/^define\s+(\S+).*\n([\s\S]*?)^endef/gm, (_, name: string, body: string) => {
      this.values.set(name, body);
      return "";
    });
    for (const raw of lines.replace(/\\\n\s*/g, " ").split("\n")) {
      if (raw.startsWith("\t") && rule) {
        rule.recipe.push(raw);
        continue;
      }
      const line = raw.replace(/(?<!\\)#.*/, "").trim();
      const [, name, operator = "", value = ""] =
        /^(?:(?:export|override)\s+)*([\w.-]+)\s*(:{0,3}=|[?+!]=)\s*(.*)$/.exec(line) ?? [];
      const [, optional, included] = /^([-s]?)include\s+(.*)$/.exec(line) ?? [];
      if (name) this.assign(name, operator, value, conditions > 0);
      else if (included) {
        for (const path of wordsOf(this.expand(included))) {
          if (!optional || /[$*]/.test(path) || existsSync(resolve(this.folder, path))) this.read(path, depth + 1);
          else this.files.push(path);
        }
      } else if (/^(ifn?(eq|def)|else|endif|(un)?export|vpath)\b/.test(line)) {
        conditions += line.startsWith("if") ? 1 : line.startsWith("endif") ? -1 : 0;
        this.expand(line);
      } else if (line) rule = this.rule(line);
    }
  }

  private assign(name: string, operator: string, value: string, conditional: boolean): void {
    const old = this.values.get(name) ?? process.env[name];
    if (conditional) this.varying.add(name);
    if (operator === "?=" && old !== undefined) return;
    if (operator === "+=") this.values.set(name, `${old ?? ""} ${value}`);
    else if (operator === "!=") this.values.set(name, this.expand(`$(shell ${value})`).replaceAll("$", "$$$$"));
    else this.values.set(name, operator.startsWith(":") ? this.expand(value).replaceAll("$", "$$$$") : value);
  }

  private rule(line: string): Rule | undefined {
    const [head = "", ...inline] = line.split(";");
    const [, targets, needs = ""] = /^([^:]*)::?(.*)$/s.exec(this.expand(head)) ?? [];
    if (
      targets === undefined ||
      targets.includes("$") ||
      /^\.(ONESHELL|DEFAULT|SECONDEXPANSION|\w\.\w)\s*$/.test(targets)
    )
      this.unsure = true;
    if (targets === undefined) return undefined;
    const variable = /([\w.-]+)\s*[:?+]?=/.exec(needs)?.[1];
    if (variable) this.varying.add(variable);
    const rule = {
      targets: wordsOf(targets),
      needs: variable ? [] : wordsOf(needs.replace("|", " ")),
      recipe: inline.length > 0 ? [inline.join(";")] : [],
    };
    this.rules.push(rule);
    return rule;
  }

  expand(text: string, automatic: Record<string, string> = {}, depth = 0): string {
    let result = "";
    for (let at = 0; at < text.length; at++) {
      if (text[at] !== "$") {
        result += text[at];
        continue;
      }
      const open = text[++at] ?? "";
      const close = open === "(" ? ")" : open === "{" ? "}" : undefined;
      const start = at + 1;
      for (let level = 1; close && level > 0 && ++at < text.length; )
        level += text[at] === open ? 1 : text[at] === close ? -1 : 0;
      if (open === "$") result += "$";
      else if (depth > MAX_DEPTH || ++this.steps > MAX_STEPS) result += UNKNOWN;
      else
        result += this.value(
          close ? this.expand(text.slice(start, at), automatic, depth + 1) : open,
          automatic,
          depth + 1,
        );
    }
    return result;
  }

  private value(reference: string, automatic: Record<string, string>, depth: number): string {
    const [, call, rest = ""] = /^([\w-]+)\s+(.*)$/s.exec(reference) ?? [];
    if (call === "shell") this.commands.push(rest);
    if (call === "eval" || call === "file") this.unsure = true;
    if (call === "wildcard")
      return wordsOf(rest)
        .flatMap((glob) => expandGlob(glob, this.folder) ?? UNKNOWN)
        .join(" ");
    const [first = "", second = "", third = ""] = rest.split(",");
    if (call === "patsubst") return replaced(first, second, third);
    if (call === "call")
      return this.value(first.trim(), { ...automatic, ...Object.fromEntries(rest.split(",").entries()) }, depth);
    if (call) return UNKNOWN;
    const [, name = reference, from, to = ""] = /^([^:]+):(.*)=(.*)$/.exec(reference) ?? [];
    if (Object.hasOwn(automatic, name)) return automatic[name] ?? "";
    this.used.add(name);
    if (this.varying.has(name) && !this.given.has(name)) this.unsure = true;
    const stored = this.given.get(name) ?? this.values.get(name);
    if (stored === undefined) return /^\w+$/.test(name) && process.env[name] === undefined ? "" : UNKNOWN;
    const value = this.expand(stored, automatic, depth);
    if (from === undefined) return value;
    return from.includes("%") ? replaced(from, to, value) : replaced(`%${from}`, `%${to}`, value);
  }

  /** Whether a rule makes one of the makefiles. make runs that even in a dry run. */
  remakesItself(): boolean {
    return this.rules.some(({ targets }) =>
      targets.some((it) => this.files.some((file) => stemOf(it, file) !== undefined)),
    );
  }

  /**
   * Notes the recipes of the goals and of all that they need. Gives the names of those that are not files. A dry run
   * still runs the lines that start with `+` or name `$(MAKE)`.
   */
  follow(goals: string[], dry: boolean): string[] {
    const targets = new Set(goals);
    let count = 0;
    for (const target of targets) {
      const own = this.rules.filter((rule) => rule.targets.includes(target));
      const patterns = own.some((rule) => rule.recipe.length > 0)
        ? []
        : this.rules.filter((rule) => rule.targets.some((it) => it.includes("%") && stemOf(it, target) !== undefined));
      if (own.length + patterns.length === 0 && !existsSync(resolve(this.folder, target))) this.unsure = true;
      if (++count > MAX_TARGETS) {
        this.unsure = true;
        break;
      }
      for (const rule of [...own, ...patterns]) {
        const stem = rule.targets.map((it) => stemOf(it, target)).find(Boolean) ?? "";
        const needs = rule.needs.map((it) => it.replace("%", () => stem));
        for (const need of needs) targets.add(need);
        const automatic = { "@": target, "<": needs[0] ?? "", "^": needs.join(" "), "?": needs.join(" "), "*": stem };
        for (const line of rule.recipe) {
          const text = this.expand(line, automatic);
          const isRun = !dry || /^[\s@-]*\+|\$[({]MAKE[)}]/m.test(`${line}\n${text}`);
          if (isRun) this.commands.push(text.replace(/^[\s@+-]+/gm, ""));
        }
      }
    }
    return [...targets].filter((target) => goals.includes(target) || !/[./]/.test(target));
  }
}

export function makeUse([, ...written]: string[], where: Where): Use | undefined {
  const words = written.filter(
    (word, at) => !/^(-j|--jobs=)\d+$/.test(word) && !(written[at - 1] === "-j" && /^\d+$/.test(word)),
  );
  const parsed = knownOptions(words, FLAGS, "-C --directory -f --file");
  const operands = parsed?.operands ?? words.filter((word) => !word.startsWith("-"));
  const goals = operands.filter((word) => !word.includes("="));
  const given = new Map(
    operands
      .filter((word) => word.includes("="))
      .map((word) => [word.replace(/[:+?]*=.*/s, ""), word.replace(/^.*?=/s, "")]),
  );
  const floor = programAskRule(["make", ...written]) ?? variableAskRule([...given.keys()]);
  if (floor) return { kind: "floor", ...floor };
  const cwd = resolve(where.folder, ...(parsed ? valuesOf(parsed, "-C --directory") : []));
  const named = parsed ? valuesOf(parsed, "-f --file") : [];
  const files =
    named.length > 0
      ? named
      : ["GNUmakefile", "makefile", "Makefile"].filter((name) => existsSync(resolve(cwd, name))).slice(0, 1);
  const makefile = new Makefile(cwd, given, where);
  for (const file of files) makefile.read(file);
  const first = makefile.rules.flatMap((rule) => rule.targets).find((target) => !/^\.|%/.test(target));
  const start =
    goals.length > 0 ? goals : wordsOf(makefile.expand("$(.DEFAULT_GOAL)").replace(UNKNOWN, "") || (first ?? ""));
  const dry = parsed !== undefined && isGiven(parsed, "-n --dry-run") && !makefile.remakesItself();
  if (makefile.follow(start, dry).some(namesShipping) && (!dry || makefile.unsure)) return SHIPPING;
  if (makefile.unsure && goals.some((goal) => /^(un)?install$/.test(goal)))
    return { kind: "floor", reason: "network", rule: "system-install" };
  if (files.length === 0) return { ...UNREAD, writes: [cwd] };
  const shell = /^(\S*\/)?(env )?(ba)?sh( -\w+| pipefail)*$/.test(makefile.expand("$(SHELL)").trim());
  // A variable that the makefile never names still reaches the programs through their environment.
  const passed = [...given.keys()].some((name) => !makefile.used.has(name) && !PLAIN_VARIABLES.test(name));
  const scripts = [...new Set(makefile.commands)].map((command) => ({ command, cwd }));
  return { ...running(scripts, makefile.unsure || !parsed || !shell || passed || start.length === 0), writes: [cwd] };
}
