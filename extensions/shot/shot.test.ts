import assert from "node:assert/strict";
import { mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { decode, imagesIn, notesIn, png } from "../../test/support/images.ts";
import { printPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { seeingWorld, standIns, userContent } from "../../test/support/vision.ts";
import { makeWorld, writeFiles } from "../../test/support/world.ts";
import { shotFolder } from "./folder.ts";

const env = { PI_SHOT_DIR: " ~/shots " };

/** Each file is an hour newer than the one before. */
function take(world, files) {
  writeFiles(join(world.home, "shots"), files);
  for (const [at, name] of Object.keys(files).reverse().entries()) {
    const time = new Date(Date.now() - (at + 1) * 3_600_000);
    utimesSync(join(world.home, "shots", name), time, time);
  }
}

test("/shot sends the latest screenshots by time, oldest first, and shows names and ages [quick]", async (t) => {
  const world = await seeingWorld(t, { env });
  take(world, { "z.png": png(1, 1), "m\u202fPM.PNG": png(2, 1), "a.jpg": png(3, 1), ".half.png": "", "notes.txt": "" });
  const pi = await openSession(t, { world, features: ["shot"] });
  const widths = () => imagesIn(userContent(pi)).map((image) => decode(image).width);
  assert.match(await pi.command("/shot 2 before\nand after"), /^m PM.PNG, 4h \d+m ago\na.jpg, 3h \d+m ago$/);
  assert.deepEqual(widths(), [2, 3]);
  assert.match(world.requests[0].last, /^before\nand after\n\n\[Screenshots, oldest first: "m PM.PNG", "a.jpg"\]/);
  await pi.command("/shot 3d view is broken");
  assert.deepEqual(widths(), [3]);
  assert.match(notesIn(userContent(pi)), /^3d view/);
  assert.match(await pi.command("/shot 5"), /only 3 screenshots/);
  assert.deepEqual(widths(), [1, 2, 3]);
});

test("what stops /shot is named, and the message goes back to the editor", async (t) => {
  const world = await seeingWorld(t, { env });
  const pi = await openSession(t, { world, features: ["shot"] });
  const restored = [];
  Object.assign(pi.dock.ctx.ui, { getEditorText: () => "", setEditorText: (text) => restored.push(text) });
  assert.match(await pi.command("/shot why?"), /~\/shots does not exist. Set PI_SHOT_DIR/);
  mkdirSync(join(world.home, "shots", "folder.png"), { recursive: true });
  assert.match(await pi.command("/shot"), /no screenshots in ~\/shots/);
  take(world, { "old.png": png(1, 1), "new.heic": "\0\0\0\x18ftypheic" });
  assert.match(await pi.command("/shot 2"), /new.heic .* HEIC/);
  assert.match(await pi.command("/shot 404 page"), /1 to 20.*put 1 before it/);
  assert.match(await pi.command("/shot 0"), /1 to 20/);
  assert.deepEqual([restored[0], restored.length, world.requests.length], ["/shot why?", 5, 0]);
});

test("in print mode /shot waits for the answer, and a model without vision gets the path", async (t) => {
  const world = await makeWorld(t, { env, script: ({ last }) => last });
  take(world, { "a.png": png(1, 1) });
  const { stdout, stderr, code } = await printPi(world, "/shot look");
  assert.match(stdout, /^look\n[\s\S]*no image input.*shots\/a.png/);
  assert.match(stderr, /a.png, 1h \d+m ago\nOnly the path is sent/);
  assert.equal(code, 0);
});

test("each system's own folder is found", async (t) => {
  const world = await makeWorld(t);
  const at = (...parts) => join(world.home, ...parts);
  const folder = (system) => shotFolder(world.cwd, system);
  standIns(world, { defaults: "exit 1", "xdg-user-dir": 'echo "$HOME"', "powershell.exe": "exit 1" });
  assert.deepEqual([await folder("darwin"), await folder("linux")], [at("Desktop"), at("Pictures")]);
  await assert.rejects(folder("wsl"), /powershell.exe did not.*PI_SHOT_DIR/);
  writeFiles(world.home, { "Bilder/Bildschirmfotos/a.png": "", "c/OneDrive/Screenshots/a.png": "" });
  standIns(world, {
    defaults: "echo '~/My Shots'",
    "xdg-user-dir": 'echo "$HOME/Bilder"',
    "powershell.exe": "printf 'C:/OneDrive\\r\\n'",
    wslpath: 'echo "$2" | sed "s|C:|$HOME/c|"',
  });
  assert.equal(await folder("darwin"), at("My Shots"));
  assert.equal(await folder("linux"), at("Bilder", "Bildschirmfotos"));
  assert.equal(await folder("wsl"), at("c", "OneDrive", "Screenshots"));
});

test("a picture that is over a day old needs a yes that names it", async (t) => {
  const world = await seeingWorld(t, { env });
  take(world, { "holiday.png": png(1, 1), "new.png": png(2, 1) });
  const taken = new Date(Date.now() - 400.5 * 24 * 3_600_000);
  utimesSync(join(world.home, "shots", "holiday.png"), taken, taken);
  await (await openSession(t, { world, features: ["shot"], ui: false })).command("/shot 2");
  const pi = await openSession(t, { world, features: ["shot"] });
  Object.assign(pi.dock.ctx.ui, { getEditorText: () => "", setEditorText: () => {} });
  assert.match(await pi.command("/shot 2"), /Not sent.*needs your yes/);
  assert.deepEqual(
    [pi.screen.dialogs[0].body.split("\n")[0], world.requests.length],
    ["~/shots/holiday.png, 400 days ago", 0],
  );
  pi.screen.answer = () => true;
  await pi.command("/shot 2");
  assert.equal(imagesIn(userContent(pi)).length, 2);
  // The refusal with no screen has set it.
  process.exitCode = 0;
});
