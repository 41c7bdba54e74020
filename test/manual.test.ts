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

test("the README lists every page", () => {
  const table = read("README.md").split("## Manual")[1];
  assert.deepEqual(
    pages.filter((page) => !table.includes(`(${page})`)),
    [],
  );
});

test("every link within the manual leads to a page and a heading that exist", () => {
  const links = ["README.md", ...pages].flatMap((page) =>
    [...prose(page).matchAll(/\]\(([\w./-]*\.md)?(?:#([\w-]+))?\)/g)].map(([, file, anchor]) => ({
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
