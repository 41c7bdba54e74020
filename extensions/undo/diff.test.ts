import assert from "node:assert/strict";
import { test } from "node:test";
import { pick, startEditor } from "../../test/support/acp.ts";
import { terminalPi } from "../../test/support/pi.ts";
import { committed, LINES, undoing } from "../../test/support/undo.ts";
import { makeWorld } from "../../test/support/world.ts";

const changedRows = (text) => text.match(/^[-+](?![-+]{2} ).*/gm);

test("/diff shows the agent's changes and none of the user's, made before, between or after", async (t) => {
  const pi = await undoing(t);
  assert.match(await pi.command("/diff"), /^Nothing to show/);
  pi.user("sed -i s/3/before/ a.txt; echo mine > mine");
  await pi.agent("sed -i s/1/one/ a.txt");
  pi.user("sed -i s/5/between/ a.txt");
  await pi.agent("sed -i s/9/nine/ a.txt");
  pi.user("sed -i s/7/after/ a.txt");
  const text =
    '"go" changed 1 file.\nFiles:\n  a.txt (+1 -1)\n\n--- a.txt\n+++ a.txt\n@@ -6,4 +6,4 @@\n 6\n 7\n 8\n-9\n+nine';
  assert.equal(await pi.command("/diff"), text);
  const all = await pi.command("/diff all");
  assert.match(all, /^2 runs changed 1 file\./);
  assert.deepEqual(changedRows(all), ["-1", "+one", "-9", "+nine"]);
  await pi.command("/undo");
  assert.deepEqual(changedRows(await pi.command("/diff 5")), ["-1", "+one"]);
  assert.doesNotMatch(JSON.stringify(pi.session.messages), /@@/);
});

test("every kind of change is named, escapes are shown as text, and a long diff says what it cut", async (t) => {
  const pi = await undoing(t, { changed: { crlf: "a\r\nb\r\n", gone: "g\n", run: "r\n" } });
  await pi.agent(`mv src/b.txt b.txt; chmod 755 run; rm gone; printf 'a\\nb\\n' > crlf; printf '\\0ab' > bin; ln -s run link
    mkdir empty; seq 2500 > long; printf '\\033[2Jx' > "$(printf 'odd\\nname')"; echo 1 > .env`);
  const text = await pi.command("/diff");
  assert.deepEqual(
    text.match(/^ {2}.*/gm).map((row) => row.trim()),
    [
      "b.txt (moved from src/b.txt)",
      "bin (new, binary, 0B → 3B)",
      "crlf (only line endings changed)",
      "empty/ (new)",
      "gone (deleted, +0 -1)",
      "link (new link to run)",
      "long (new, +2500 -0)",
      "odd\\nname (new, +1 -0)",
      "run (mode 644 → 755)",
      ".env (new; ignored)",
    ],
  );
  assert.match(text, /\+1999\n… 501 more lines not shown.*\+\\u\{1b\}\[2Jx\n\\ No newline/s);
});

function scripted(t, command) {
  const plan = [{ calls: [["bash", { command }]] }];
  return makeWorld(t, { committed, script: () => plan.shift() ?? "Finished" });
}

test("in an editor the commands are announced, /diff is a block of text, and /undo asks", async (t) => {
  const world = await scripted(t, "echo x > a.txt");
  const editor = await startEditor(world);
  const thread = await editor.open();
  await thread.prompt("Shorten it");
  const announced = thread.updates("available_commands_update").at(-1).availableCommands;
  assert.equal(announced.filter(({ name }) => /^(undo|redo|diff)$/.test(name)).length, 3);
  editor.permit = pick(/^Yes$/);
  assert.match((await thread.prompt("/diff")).text, /^```\n.*\n-9\n\+x\n```/s);
  assert.match((await thread.prompt("/undo")).text, /Undid "Shorten it"/);
  assert.equal(world.read("a.txt"), LINES);
});

test("at 80x24 /diff scrolls by line and by file, and a long question keeps its choices on the screen", async (t) => {
  const world = await scripted(t, "sed -i s/1/one/ a.txt; for n in $(seq 10 39); do seq 30 > f$n; done; echo 1 > .env");
  const pi = await terminalPi(world);
  pi.enter("Make files");
  await pi.sees(/Finished/);
  pi.enter("/diff");
  await pi.sees(/─ "Make files" changed 31 files.*↓ \d+ more/s);
  pi.press("Right");
  await pi.sees(/─ 1\/31 a\.txt.*-1 1\n \+1 one/s);
  pi.press("End");
  await pi.sees(/─ 31\/31 f39.*\+30 30/s);
  pi.press("Left", "Left");
  await pi.sees(/─ 30\/31 f38/);
  pi.press("q");
  await pi.waitFor((screen) => !screen.includes("esc close"));
  pi.enter("/undo");
  await pi.sees(/Undo "Make files"\?.*more lines not shown.*Files: 31 entries\n Not covered.*: 1 entry.*→ Yes.*No/s);
  pi.press("End");
  await pi.sees(/Undo "Make files"\?.*f39.*\.env \(new; ignored\).*→ Yes/s);
  pi.press("Enter");
  await pi.sees(/Undid "Make files"/);
  assert.equal(world.read("a.txt"), LINES);
});
