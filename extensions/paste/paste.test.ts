import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { cachePath } from "../../lib/domain/images/cache.ts";
import { decode, imagesIn, png } from "../../test/support/images.ts";
import { openSession } from "../../test/support/session.ts";
import { seeingWorld, standIns, userContent } from "../../test/support/vision.ts";
import { makeWorld } from "../../test/support/world.ts";
import { copiedFiles } from "./clipboard.ts";
import { cacheImage } from "./pasted.ts";

const GIF = Buffer.from("R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=", "base64");

test("placeholders become images once each, in the message's order, with a preview entry below it [quick]", async (t) => {
  const pi = await openSession(t, { world: await seeingWorld(t), features: ["paste"] });
  assert.deepEqual([await cacheImage(png(5, 1), "clipboard"), await cacheImage(GIF, "dot.gif")], ["001", "002"]);
  await pi.session.prompt("[Image#002] against [Image#001], see [Image#002], not `[Image#009]`");
  const widths = imagesIn(userContent(pi)).map((image) => decode(image).width);
  assert.deepEqual(widths, [1, 5]);
  const [user, entry] = pi.session.sessionManager.getBranch().slice(-3);
  assert.equal(user.message.role, "user");
  assert.equal(readFileSync(entry.data.images[0].preview, "latin1").slice(1, 4), "PNG");
  assert.equal(statSync(cachePath("002.gif")).mode & 0o777, 0o600);
});

test("an expired or cleared placeholder stops the message, and its number is never used again", async (t) => {
  const pi = await openSession(t, { world: await seeingWorld(t), features: ["paste"] });
  const restored = [];
  Object.assign(pi.dock.ctx.ui, { getEditorText: () => "", setEditorText: (text) => restored.push(text) });
  assert.match(await pi.command("/images"), /No pasted images/);
  const ids = await Promise.all([cacheImage(png(1, 1), "a.png"), cacheImage(png(2, 1), "a.png")]);
  assert.deepEqual(ids.sort(), ["001", "002"]);
  const age = (file, hours) => utimesSync(cachePath(file), new Date(), new Date(Date.now() - hours * 3_600_000));
  age("001.png", 24.1);
  age("002.png", 23);
  assert.match(await pi.command("/images"), /^\[Image#002\] a.png, 1 kB, 23h \d+m ago\nKept for 24 hours/);
  assert.match(await pi.command("[Image#001] [Image#002]"), /^Not sent. \[Image#001\] expired/);
  assert.equal(await pi.command("/image-cache-clear"), "Deleted 1 image from the cache.");
  assert.deepEqual(readdirSync(cachePath()), []);
  assert.equal(await cacheImage(png(3, 1), "c.png"), "003");
  assert.match(await pi.command("[Image#002]"), /expired/);
  assert.deepEqual([restored, pi.requests.length], [["[Image#001] [Image#002]", "[Image#002]"], 0]);
});

test("a model without vision gets the cached file's path, and the user is told", async (t) => {
  const pi = await openSession(t, { features: ["paste"] });
  await cacheImage(png(1, 1), "clipboard");
  assert.match(await pi.command("see [Image#001]"), /Only the image's path is sent/);
  assert.match(pi.requests[0].last, /^see \[Image#001\]\n\n.*no image input.*image-cache\/001.png/);
});

test("copied files are listed on Wayland and WSL", async (t) => {
  const world = await makeWorld(t, { env: { WAYLAND_DISPLAY: "stand-in" } });
  const wayland = (type, list) => `[ "$1" = --list-types ] && printf 'image/png\\n${type}\\n' || printf '%b' '${list}'`;
  standIns(world, {
    "wl-paste": wayland("x-special/gnome-copied-files", "copy\\nfile:///a%20b.png\\r\\nfile:///c.png"),
  });
  assert.deepEqual(await copiedFiles("linux"), ["/a b.png", "/c.png"]);
  standIns(world, {
    "wl-paste": wayland("text/uri-list", "https://example.com/a.png"),
    "powershell.exe": "printf 'C:/a.png\\r\\nC:/b.png\\r\\n'",
    wslpath: 'echo "$2" | sed "s|C:|/mnt/c|"',
  });
  assert.deepEqual(await copiedFiles("linux"), []);
  assert.deepEqual(await copiedFiles("wsl"), ["/mnt/c/a.png", "/mnt/c/b.png"]);
});
