// The files that configure each test runner or checker. A new runner is one row.
import { parse } from "jsonc-parser";

interface Runner {
  /** A word of the command. */
  programs: RegExp;
  /** The end of a path. */
  files: RegExp;
  /** For a file that holds other things too: the runner's part of it. */
  part?(text: string): string;
}

const matching =
  (pattern: RegExp) =>
  (text: string): string =>
    (text.match(pattern) ?? []).map((it) => it.trim()).join("\n");

/** The sections of a TOML or INI file whose heading has one of these words. */
const sections = (words: string): Runner["part"] =>
  matching(new RegExp(`^\\[[^\\n]*\\b(?:${words})\\b.*(?:\\n(?!\\[).*)*`, "gm"));

function javascript(name: string, programs = new RegExp(`^${name}$`)): Runner[] {
  return [
    {
      programs,
      files: new RegExp(`/(\\.${name}(rc|ignore)[\\w.]*|${name}\\.(conf|config|workspace|setup)\\.[\\w.]+)$`),
    },
    { programs, files: /\/package\.json$/, part: (text) => JSON.stringify(parse(text)?.[name]) ?? "" },
  ];
}

function python(name: string, own: RegExp): Runner[] {
  const programs = new RegExp(`^${name}$`);
  return [
    { programs, files: own },
    { programs, files: /\/(pyproject\.toml|setup\.cfg|tox\.ini)$/, part: sections(name) },
  ];
}

export const RUNNERS: Runner[] = [
  ...["jest", "vitest", "mocha", "ava", "playwright", "cypress", "karma", "eslint", "prettier", "nyc", "c8"].flatMap(
    (name) => javascript(name),
  ),
  { programs: /^vitest$/, files: /\/vite\.config\.\w+$/, part: matching(/\btest\s*:\s*\{(?:[^{}]|\{[^{}]*\})*/g) },
  { programs: /^(vue-)?tsc$/, files: /\/tsconfig[\w.-]*\.json$/ },
  { programs: /^biome$/, files: /\/biome\.jsonc?$/ },
  { programs: /^bun$/, files: /\/bunfig\.toml$/ },
  { programs: /^deno$/, files: /\/deno\.jsonc?$/ },
  ...python("pytest", /\/(\.?pytest\.(ini|toml)|conftest\.py)$/),
  ...python("ruff", /\/\.?ruff\.toml$/),
  ...python("mypy", /\/\.?mypy\.ini$/),
  ...python("tox", /\/tox\.(ini|toml)$/),
  { programs: /^nox$/, files: /\/noxfile\.py$/ },
  { programs: /^cargo$/, files: /\/(\.cargo\/config(\.toml)?|nextest\.toml)$/ },
  {
    programs: /^cargo$/,
    files: /\/Cargo\.toml$/,
    part: matching(/^(?:(?:auto|doc)?tests?|harness|default-members|exclude) *=.*/gm),
  },
  { programs: /^golangci-lint$/, files: /\/\.golangci\.\w+$/ },
  {
    programs: /^mvnw?$/,
    files: /\/pom\.xml$/,
    part: matching(/maven-(?:surefire|failsafe)-plugin[\s\S]*?<\/plugin>|<(?:skipTests|maven\.test\.[\w.]+)>[^<]*/g),
  },
  {
    programs: /^gradlew?$/,
    files: /\/build\.gradle(\.kts)?$/,
    part: matching(/^(?:tasks\b.*\b[tT]est\b|test\b).*(?:\n[ \t].*)*/gm),
  },
  { programs: /^(rspec|rake)$/, files: /\/(\.rspec|Rakefile|spec_helper\.rb)$/ },
  { programs: /^(phpunit|pest)$/, files: /\/phpunit\.xml(\.dist)?$/ },
  { programs: /^dotnet$/, files: /\.runsettings$/ },
  { programs: /^task$/, files: /\/Taskfile\.ya?ml$/ },
];
