// The tools that test, build, lint, format and check types. They run by rule in a trusted project. Names and verbs are
// space-separated patterns; see `oneOf`. A tool's floor rules in ../programs.ts come first.

export interface Tool {
  names: string;
  /** The subcommand is one of these. Without `verbs` and `goals`, any operands will do. */
  verbs?: string;
  /** Every operand is one of these. */
  goals?: string;
  /** It may also be given no subcommand. */
  bare?: true;
  /** Subcommands that are left to the model. */
  exceptVerbs?: string;
  /** Options whose value would be mistaken for a subcommand or goal. */
  valued?: string;
  /** Options that are left to the model. */
  except?: string;
  /** Options that run another program, or code from the command line. They ask. */
  runs?: string;
  /** Options whose value names a task. */
  tasksIn?: string;
  /** Files that hold its tasks as code. If one speaks of shipping, only a task that is named as a check runs. */
  tasksFile?: string;
  /** Words that start with a slash and are not paths. */
  notPaths?: RegExp;
  /** It writes none of the files that it is given. */
  onlyReads?: true;
}

/** With any tool, these keep it running, open a window or send results away. */
export const OPEN_ENDED =
  /^--?(watch(All|-all)?(?!=false)|ui|open|serve|inspect(-brk)?|pdb|record|scan|pastebin|upload|publish|push|deploy|install(-types)?|init|remote\w*|emptyOutDir|p(roperty)?:\w*(Deploy|Publish)\w*)(=|$)/;

const GRADLE_TASK = String.raw`(\S*:)?(clean|build|check|tasks|projects|help|dependencies|classes|jar|apiCheck|bootJar|shadowJar|javadoc|(test|assemble|compile|lint|detekt|ktlint|spotless|checkstyle|pmd|spotbugs|jacoco|kover)\w*|\w+Test)`;

export const TOOLS: Tool[] = [
  // JavaScript
  { names: "tsc tsgo vue-tsc svelte-check tsup tsdown unbuild swc babel", except: "-w", runs: "--onSuccess" },
  { names: "jest mocha _mocha ava jasmine uvu tap tape cucumber-js tsd", except: "--exec" },
  { names: "vitest", exceptVerbs: "watch dev init", except: "-w" },
  { names: "eslint prettier stylelint oxlint oxfmt xo standard tslint knip publint attw depcheck madge typedoc" },
  { names: "biome", verbs: "check lint format ci" },
  { names: "dprint", verbs: "check fmt" },
  { names: "playwright", verbs: "test" },
  { names: "cypress", verbs: "run" },
  { names: "esbuild rollup webpack rspack postcss tailwindcss sass", exceptVerbs: "serve watch s w", except: "-w" },
  {
    names:
      "vite next nuxt nuxi astro nest ng parcel remix react-router react-scripts vue-cli-service storybook docusaurus vitepress svelte-kit",
    verbs: "build lint test test:unit check typecheck typegen sync",
    except: "-w",
  },
  { names: "orval openapi-typescript graphql-codegen api-extractor", except: "-w" },
  { names: "prisma", verbs: "generate validate format" },
  { names: "bun", verbs: "test build", runs: "-e --eval" },
  { names: "deno", verbs: "test lint fmt check bench coverage" },
  // Python
  { names: "pytest py\\.test unittest doctest nose2 py_compile compileall", runs: "--tx", except: "--basetemp" },
  {
    names:
      "mypy pyright basedpyright pylint flake8 pyflakes pycodestyle pydocstyle bandit vulture deptry radon lint-imports",
    runs: "--init-hook --python-executable",
  },
  { names: "black isort autopep8 yapf" },
  { names: "sphinx(-build)?", exceptVerbs: "clean" },
  { names: "ruff ty pyrefly", verbs: "check format rule" },
  { names: "coverage", verbs: "report html xml json lcov combine" },
  { names: "mkdocs", verbs: "build" },
  { names: "django-admin django manage\\.py", verbs: "test check" },
  { names: "setup\\.py", goals: "build build_ext test check" },
  {
    names: "tox",
    verbs: "run r run-parallel p list l",
    bare: true,
    valued: "-e -p",
    tasksIn: "-e",
    tasksFile: "tox.ini",
    runs: "-x --override",
    except: "-c -m -f",
  },
  {
    names: "nox",
    goals: "tests? lint",
    bare: true,
    valued: "-s -e --session -p",
    tasksIn: "-s -e --session",
    tasksFile: "noxfile.py",
    except: "-f -k -t",
  },
  { names: "poetry pdm hatch rye uv", verbs: "build check test fmt lint tree" },
  // Rust and Go
  {
    names: "cargo",
    verbs: `build b check c test t clippy fmt doc bench tree metadata nextest_(run|list) llvm-cov insta_test expand machete
      miri_test tarpaulin deny_check hack_(check|test|clippy)`,
    runs: "--config",
    except: "-Z",
  },
  { names: "rustfmt gofmt gofumpt goimports staticcheck revive golint errcheck gosec" },
  { names: "wasm-pack", verbs: "build test" },
  { names: "sqlc", verbs: "generate compile" },
  {
    names: "go",
    verbs: "build test vet fmt list doc mod_(verify|graph|why)",
    valued: "-C",
    runs: "-exec -toolexec -vettool",
  },
  { names: "golangci-lint", verbs: "run fmt" },
  { names: "gotestsum", runs: "--raw-command --post-run-command -exec -toolexec" },
  // JVM and .NET
  {
    names: "mvnw? mvnd",
    goals: `clean validate compile test-compile test package verify integration-test dependency:(tree|analyze|list) help:effective-pom surefire:test
      (spotless|checkstyle|pmd|spotbugs|ktlint|fmt):(check|apply|format) jacoco:report`,
    valued: "-f -P -T -D -pl -rf --projects --file",
    tasksIn: "-P",
    except: "-s --settings",
  },
  {
    names: "gradlew?",
    goals: GRADLE_TASK,
    valued: "-p -x --tests --project-dir --console",
    runs: "-I --init-script",
    except: "-t --continuous",
  },
  {
    names: "sbt",
    goals: String.raw`\+?(\w+/)*(clean|compile|test|testOnly|testQuick|package|doc|scalafmt\w*|scalafix\w*)`,
  },
  { names: "mill", goals: String.raw`[\w.]+\.(compile|test|reformat|checkFormat)` },
  { names: "scala-cli lein", verbs: "compile test fmt check" },
  { names: "ktlint detekt scalafmt google-java-format javac kotlinc scalac" },
  {
    names: "dotnet",
    verbs: "build test format clean csharpier",
    except: "-t --target",
    notPaths: /^\/(warnaserror|nologo|m|(v|verbosity|clp):\w+)$/i,
  },
  // Ruby, PHP and Elixir
  { names: "rspec rubocop standardrb cucumber reek brakeman erb_?lint" },
  {
    names: "rake",
    goals: "(test|spec|rubocop|lint|standard)(:\\w+)* (TEST|SPEC|TESTOPTS)=\\S*",
    runs: "-e -E -p --execute",
  },
  { names: "srb steep", verbs: "tc check" },
  { names: "rails", verbs: "test(:\\w+)? t routes zeitwerk:check" },
  { names: "phpunit pest paratest phpstan psalm phpcs phpcbf pint behat phpmd", exceptVerbs: "self-?update" },
  { names: "rector", verbs: "process", bare: true },
  { names: "php-cs-fixer", verbs: "fix check" },
  { names: "artisan", verbs: "test route:list" },
  { names: "console", verbs: "lint:\\w+ debug:(router|autowiring|twig)" },
  { names: "composer", verbs: "validate dump-?autoload" },
  { names: "mix", verbs: "test compile format credo dialyzer xref coveralls docs sobelow" },
  { names: "gleam crystal", verbs: "build test spec check format" },
  { names: "rebar3", goals: "compile eunit ct dialyzer xref fmt" },
  // Swift and Dart
  { names: "swift", verbs: "build test format" },
  { names: "swiftlint swiftformat swift-format xcbeautify xcpretty" },
  {
    names: "xcodebuild",
    goals: "build test clean analyze build-for-testing test-without-building",
    valued: "-scheme -project -workspace -destination -configuration -sdk -target",
    except: "-exportArchive -allowProvisioningUpdates",
  },
  { names: "dart flutter", verbs: "test analyze format build compile fix gen-l10n run_build_runner_build" },
  // C, C++ and others
  { names: "gcc g\\+\\+ cc c\\+\\+ clang(\\+\\+)?", runs: "-wrapper -fplugin -specs" },
  { names: "clang-format clang-tidy cppcheck" },
  { names: "cmake", valued: "-t --target", tasksIn: "-t --target", except: "-E -P --workflow" },
  { names: "ctest", runs: "-S --script --build-and-test --test-command", except: "-D -T -M --dashboard" },
  { names: "ninja", goals: "all tests? check\\S* clean", bare: true, valued: "-C -j -k", except: "-t -f" },
  { names: "meson", verbs: "setup compile test", runs: "--wrapper --wrap" },
  {
    names: "bazel(isk)? buck2",
    verbs: "build test query cquery coverage",
    notPaths: /^\/\//,
    runs: "--run_under --workspace_status_command",
  },
  { names: "cabal stack", verbs: "(v2-)?(build|test|bench|haddock)", runs: "--exec", except: "--copy-bins" },
  { names: "hlint ormolu fourmolu ocamlformat stylua luacheck busted" },
  { names: "zig", verbs: "test fmt ast-check", runs: "--test-cmd" },
  { names: "zig", goals: "build test check fmt" },
  { names: "dune", verbs: "build test runtest fmt" },
  // Shell and documents
  { names: "shellcheck actionlint hadolint yamllint vale", exceptVerbs: "sync", onlyReads: true },
  { names: "shfmt bats markdownlint(-cli2)? mdformat codespell typos cspell taplo" },
  { names: "sqlfluff", verbs: "lint fix format" },
  { names: "terraform tofu", verbs: "fmt" },
  { names: "buildifier tflint" },
  { names: "buf", verbs: "lint format build" },
  { names: "mdbook", verbs: "build test" },
];

/** Folders and files that builds make. A script may remove them where git ignores them. */
export const BUILD_OUTPUT = String.raw`dist(-\w+)? _?build out lib es esm cjs bin obj target coverage htmlcov
  \.(next|nuxt|turbo|svelte-kit|output|cache|parcel-cache|nyc_output|coverage|\w+_cache) __pycache__ \S+\.(tsbuildinfo|egg-info|o|pyc)`;
export const REMOVERS = "rm rimraf del del-cli premove";
