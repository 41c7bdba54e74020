// Commands that only ask a tool about itself or the project.
import { oneOf } from "../../../../lib/base/shell/options.ts";
import { fileUseOf } from "../../../../lib/base/shell/reads.ts";
import type { Use } from "../types.ts";

/**
 * By program, the forms that its arguments may have, in full; see `oneOf`. `…` stands for any operands and no option.
 * These come ahead of the floor, so they can take one use out of a subcommand that asks.
 */
const QUERIES: Record<string, string> = {
  "ruby php perl elixir erl swift flutter dart mvnw? gradlew? composer bundler? mix poetry just task ninja rails":
    "-v --?version",
  mise: "ls list current tasks(_ls)?",
  ss: "(-[ltunpa46]+_?)+",
  netstat: "(-[ltunpa]+_?)+",
  "tokei cloc scc": "[^-\\s]\\S*…",
  rustup: "show(_active-toolchain)? (toolchain|target|component)_list(_--installed)?",
  go: String.raw`env(_GO(PATH|ROOT|OS|ARCH|BIN|MOD|VERSION|(MOD)?CACHE|FLAGS|WORK|TOOLCHAIN))+ tool_cover_-func(=|_)\S+`,
  just: String.raw`-l --list --summary --show_\w\S*`,
  task: "-l -a --list(-all)?",
  "gradlew?": String.raw`(\S*:)?dependenc(ies|yInsight)(_--(configuration|dependency)_[\w.:-]+)+`,
  "jar tar": "-?tv?z?f(_[^-\\s:][^\\s:]*)+",
  unzip: "-l…",
  javap: "(-[pcvsl]_|-(cp|classpath)_\\S+_)*[^-\\s]\\S*",
  dotnet:
    "--info --list-(sdks|runtimes) list(_[^-\\s]\\S*)?_(package|reference)(_--include-transitive)? sln_list ef_migrations_list(_--no-(connect|build))*",
  "rake rails": "-T --tasks about stats db:migrate:status db:version",
  ruby: "-w?c…",
  "bundler?": "list check (show|info)…",
  composer: "(show|why|licenses)(_--tree|_--direct)?…",
  mix: String.raw`help… phx\.routes ecto\.migrations deps deps\.tree`,
  "pip3?": "(list|freeze|check)(_--format(=|_)\\w+)? show… --version",
  uv: "pip_(list|freeze|check|tree) pip_show… lock_--check",
  poetry: "show(_--tree)?… env_(info|list) check_--lock version(_-s|_--short)?",
  tox: "-[la]v?",
  nox: "-l --list",
  alembic: "history heads branches",
  "manage\\.py": "makemigrations(_--check)?_--dry-run(_--check)? (showmigrations|sqlmigrate)…",
  flask: "routes",
  artisan: "migrate:status",
  "bazel(isk)?": "info…",
  nx: "show_projects",
  npm: "run(-script)? pkg_get… pack_--dry-run",
  changeset: "status",
  "zcat xzcat bzcat": "[^-\\s]\\S*…",
  "json\\.tool": "[^-\\s]\\S*",
  "npm pnpm yarn": "(why|explain|ls|list)(_--depth(=|_)\\d+)?…",
  "nm objdump readelf size otool": "(-[a-zA-Z]+_)*[^-@\\s]\\S*",
  "pkg-config": "(--(cflags|libs|modversion|exists)_)+[^-\\s]\\S*…",
  swift: "package_(describe|dump-package)",
  xcodebuild: "-list -version -showsdks",
  xcrun: "simctl_list…",
  plutil: "-lint…",
  "docker podman":
    "(compose_)?(ps|images)(_-[aq])?(_--format(=|_)[^-\\s]\\S*…)? compose_version compose_config_(-q|--(quiet|services|volumes|profiles))",
  "terraform tofu": "validate(_-no-color)? fmt(_-(diff|recursive))*_-check(_-(diff|recursive))*…",
  // A name with a slash in it may be a chart of a remote repository.
  helm: String.raw`lint… template(_(\w[\w-]*|\.|(\.|charts|helm)/\S+)){0,2}`,
  xmllint: String.raw`--noout(_[^-\s:][^\s:]*)+`,
};

const compiled = Object.entries(QUERIES).map(([names, forms]) => ({
  names: oneOf(names),
  forms: new RegExp(`^(${forms.split(" ").join("|").replaceAll("_", " ").replaceAll("…", "( [^-\\s]\\S*)*")})$`),
}));

export function queryUse([name = "", ...words]: string[]): Use | undefined {
  const line = words.join(" ");
  return compiled.some(({ names, forms }) => names.test(name) && forms.test(line))
    ? { kind: "proven", rule: "tool-query", reads: fileUseOf([name, ...words]).files }
    : undefined;
}
