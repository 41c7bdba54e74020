import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { PACKAGE } from "./support/world.ts";

const read = (page) => readFileSync(join(PACKAGE, page), "utf8");
const prose = (page) => read(page).replace(/^(`{3,})[\s\S]*?^\1$/gm, "");
const pages = globSync("docs/**/*.md", { cwd: PACKAGE });
const anchorsOf = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const front = pages.filter((page) => !page.startsWith("docs/reference"));
const TOP = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"];

test("the README lists every page outside the reference", () => {
  const table = read("README.md").split("## Manual")[1];
  assert.deepEqual(
    front.filter((page) => !table.includes(`(${page})`)),
    [],
  );
});

test("the manual has at most 15,000 words outside the reference", () => {
  const words = [...TOP, ...front].flatMap((page) => read(page).match(/\S+/g)).length;
  assert.ok(words <= 15_000, `${words} words`);
});

test("every link within the manual leads to a page, heading or picture that exists", () => {
  const links = [...TOP, ...pages].flatMap((page) =>
    [...prose(page).matchAll(/\]\(([\w./-]*\.(?:md|svg))?(?:#([\w-]+))?\)/g)].map(([, file, anchor]) => ({
      page,
      target: file ? join(dirname(page), file) : page,
      anchor,
    })),
  );
  assert.ok(links.length > pages.length);
  const leads = ({ target, anchor }) =>
    existsSync(join(PACKAGE, target)) && (!anchor || anchorsOf(target).includes(anchor));
  assert.deepEqual(
    links.filter((link) => !leads(link)),
    [],
  );
});

test("every command of the reference is explained on another page", () => {
  const commands = [...read("docs/reference.md").matchAll(/^\| `(\/[\w-]+)`/gm)].map(([, name]) => name);
  assert.ok(commands.includes("/swarm"));
  const others = ["README.md", ...pages.filter((page) => page !== "docs/reference.md")].map(read).join("\n");
  assert.deepEqual(
    commands.filter((name) => !new RegExp(`(^|\`)${name}[ \`]`, "m").test(others)),
    [],
  );
});
