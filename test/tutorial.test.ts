// docs/tutorial.md, read from the page and done in the real pi, git and gh. scripts/pictures/follow.ts has its marks.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { CHANGED } from "../scripts/demo/sample.ts";
import { openTutorial } from "../scripts/demo/tutorial-sample.ts";
import { OFF_SCRIPT } from "../scripts/demo/tutorial-script.ts";
import { readScreen } from "../scripts/pictures/ansi.ts";
import { followTutorial, readSteps, takeStep } from "../scripts/pictures/follow.ts";
import { drawScreen } from "../scripts/pictures/svg.ts";
import { openTerminal } from "../scripts/scripted/terminal.ts";
import { PACKAGE, sampleGit, until } from "./support/world.ts";

test("the tutorial's steps show what it quotes, and end in a green pull request", async (t) => {
  const tutorial = await openTutorial();
  t.after(tutorial.close);
  const { cwd, origin, github } = tutorial;
  const start = sampleGit(cwd, "rev-parse", "HEAD");
  const sources = () => Object.keys(CHANGED).map((path) => readFileSync(join(cwd, path), "utf8"));
  const after = {};
  let typed = "start";
  await followTutorial(tutorial, ({ kind, text }) => {
    if (kind === "type") typed = text;
    if (kind === "picture") typed += ` ${text}`;
    after[typed] = { sources: sources(), logs: existsSync(join(cwd, "logs")) };
    if (text === "approval") assert.ok(after[typed].logs, "nothing is deleted before the yes");
  });

  const faulty = Object.values(CHANGED);
  const mended = sources();
  assert.match(mended.join(""), /percentOff.*let i = 0.*out of stock/s);
  for (const step of ["/swarm review", "/swarm picker", "/swarm fix 1 2", "/undo"]) {
    assert.deepEqual(after[step].sources, faulty, step);
  }
  for (const step of ["/swarm merge", "/redo"]) assert.deepEqual(after[step].sources, mended, step);
  assert.equal(after["/ship"].logs, false);
  assert.equal(sampleGit(cwd, "worktree", "list").split("\n").length, 1);
  assert.equal(sampleGit(cwd, "status", "--porcelain"), "");

  const branch = sampleGit(cwd, "branch", "--show-current");
  const pushed = Object.keys(CHANGED).map((path) => `${sampleGit(origin, "show", `${branch}:${path}`)}\n`);
  assert.deepEqual(pushed, mended);
  assert.deepEqual(sampleGit(origin, "diff", "--name-only", "main", branch).split("\n"), Object.keys(CHANGED));
  assert.equal(sampleGit(origin, "rev-parse", "main"), start);
  assert.deepEqual(
    github.pulls.map(({ head, base, draft, state }) => ({ head, base, draft, state })),
    [{ head: branch, base: "main", draft: false, state: "open" }],
  );
  assert.deepEqual(
    github.runs.map(({ commit, state }) => [commit, state]),
    [[sampleGit(cwd, "rev-parse", "HEAD"), "success"]],
  );
});

test("`npm run tutorial` says what is scripted, also to another prompt, and leaves nothing behind", async (t) => {
  const [home, temporary] = ["home-", "tmp-"].map((name) => mkdtempSync(join(tmpdir(), name)));
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: temporary };
  const command = [process.execPath, join(PACKAGE, "scripts/demo/tutorial.ts")];
  const terminal = openTerminal(command, {
    socket: join(home, "tmux"),
    cwd: home,
    env,
    columns: 80,
    rows: 24,
    extendedKeys: true,
  });
  t.after(async () => {
    await terminal.close("SIGHUP");
    for (const folder of [home, temporary]) rmSync(folder, { recursive: true, force: true });
  });
  const ours = () => readdirSync(temporary).filter((name) => /^(drydock-home|gh)-/.test(name));
  await takeStep(terminal, { kind: "see", text: "The model is scripted … pi-drydock is installed" });
  assert.equal(ours().length, 2);
  await takeStep(terminal, { kind: "type", text: "Write me a poem" });
  await takeStep(terminal, { kind: "see", text: OFF_SCRIPT });
  await takeStep(terminal, { kind: "type", text: "/quit" });
  await until(() => ours().length === 0);
  assert.deepEqual(readdirSync(home), ["tmux"]);
});

test("every picture of the tutorial says that its model is scripted", () => {
  const names = readSteps().flatMap(({ kind, text }) => (kind === "picture" ? [`${text}.svg`] : []));
  assert.equal(names.length, 5);
  for (const name of names) {
    assert.match(readFileSync(join(PACKAGE, "docs/images", name), "utf8"), /scripted model<\/text>/);
  }
});

test("a picture keeps each cell's place, colour and style, and its text stays text", () => {
  const link = (target) => `\x1b]8;;${target}\x1b\\`;
  const screen = `\x1b[1;38;2;255;0;16m<a>&\x1b[22m 漢 ${link("file:///x")}b${link("")}\nc\x1b[0;2;48;5;196md\x1b[0;7m `;
  const svg = drawScreen(readScreen(screen), 20, "a <title>");
  const texts = [...svg.matchAll(/<text x="(\d+)" y="(\d+)" textLength="(\d+)" \S+ (.*?)>(.*)</g)];
  assert.deepEqual(
    texts.map(([, x, y, width, look, text]) => [(x - 16) / 9, (y - 59) / 20, width / 9, look, text]),
    [
      [0, 0, 4, 'fill="#ff0010" font-weight="bold"', "&lt;a&gt;&amp;"],
      [5, 0, 2, 'fill="#ff0010"', "漢"],
      [8, 0, 1, 'fill="#ff0010"', "b"],
      [0, 1, 1, 'fill="#ff0010"', "c"],
      [1, 1, 1, 'fill="#dcdfe4" opacity="0.6"', "d"],
    ],
  );
  assert.match(svg, /<rect x="25" y="64" width="9" height="20" fill="#ff0000"\/>\n<rect x="34" .*"#dcdfe4"/);
  assert.doesNotMatch(svg, /file:|a <title>/);
});
