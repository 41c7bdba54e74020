// How this project runs its tests and its dev server, by the files that it has.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../../lib/base/paths.ts";
import { commandLine } from "../../lib/base/shell/quote.ts";
import { messageOf } from "../../lib/base/text.ts";
import { readUtf8 } from "../../lib/base/utf8.ts";

const MANAGERS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
/** The first whose file exists and holds the pattern. A Makefile comes first: it knows the project's own flags. */
const TESTS: [file: string, command: string, holds?: RegExp][] = [
  ["Makefile", "make test", /^test\s*:(?!=)/m],
  ["justfile", "just test", /^test\b.*:(?!=)/m],
  ["Cargo.toml", "cargo test"],
  ["go.mod", "go test ./..."],
  ["uv.lock", "uv run pytest", /"pytest"/],
  ["poetry.lock", "poetry run pytest", /"pytest"/],
  [".venv/bin/pytest", ".venv/bin/pytest"],
  ["pyproject.toml", "pytest", /pytest/],
  ["pytest.ini", "pytest"],
  ["conftest.py", "pytest"],
  ["setup.cfg", "pytest", /pytest/],
  ["tox.ini", "pytest", /pytest/],
  ["requirements.txt", "pytest", /^pytest/m],
  ["requirements-dev.txt", "pytest", /^pytest/m],
  ["gradlew", "./gradlew test"],
  ["mvnw", "./mvnw test"],
  ["pom.xml", "mvn test"],
  ["mix.exs", "mix test"],
  [".rspec", "bundle exec rspec"],
  ["Package.swift", "swift test"],
];

/** For a file that is only searched for a few ASCII words, which a stray byte does not disturb. */
function textOf(path: string): string | undefined {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : undefined;
}

export function scriptBody(folder: string, name: string): string | undefined {
  const path = join(folder, "package.json");
  const text = existsSync(path) ? readUtf8(path) : "{}";
  let body: unknown;
  try {
    body = JSON.parse(text)?.scripts?.[name];
  } catch (error) {
    throw new Error(`${path} cannot be read: ${messageOf(error)}. Mend it first.`, { cause: error });
  }
  return typeof body === "string" ? body : undefined;
}

function packageScript(folder: string, root: string, name: string): string | undefined {
  const body = scriptBody(folder, name);
  // `npm init` writes a test script that only fails.
  if (body === undefined || body.includes("no test specified")) return undefined;
  const lock = Object.entries(MANAGERS).find(([file]) => [folder, root].some((it) => existsSync(join(it, file))));
  return `${lock?.[1] ?? "npm"} run ${name}`;
}

/** A command for pi's folder: that folder's own, else the repository's. */
function nearestCommand(cwd: string, root: string, find: (folder: string) => string | undefined): string | undefined {
  const own = find(cwd);
  if (own || realPath(cwd) === root) return own;
  const outer = find(root);
  return outer && `${commandLine("cd", root)} && ${outer}`;
}

export function testCommand(cwd: string, root: string): string | undefined {
  const has = (folder: string, file: string, holds = /^/): boolean => {
    const text = textOf(join(folder, file));
    return text !== undefined && holds.test(text);
  };
  return nearestCommand(
    cwd,
    root,
    (it) => packageScript(it, root, "test") ?? TESTS.find(([file, , holds]) => has(it, file, holds))?.[1],
  );
}

export function devCommand(cwd: string, root: string): string | undefined {
  return nearestCommand(cwd, root, (folder) => packageScript(folder, root, "dev"));
}
