import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { ROUTES } from "../../test/support/routes.ts";
import { openSession } from "../../test/support/session.ts";
import { checkDeny } from "./deny-check.ts";

const open = (t, deny, options) => openSession(t, { settings: { drydock: { permissions: { deny } } }, ...options });
const read = (path) => ["read", { path }];
const write = (path) => ["write", { path, content: "" }];
const fetchUrl = (url) => ["fetch_url", { url }];
const bash = (command) => ["bash", { command }];

/** What the gate and the check at start make of one entry. */
async function under(pi, entry, ...calls) {
  const { dock } = pi;
  dock.settings.permissions.deny = [entry];
  checkDeny(dock);
  const [faults, problems] = [dock.guardFaults.splice(0), dock.problems.splice(0)];
  const allowed = [];
  for (const [tool, input] of calls)
    allowed.push((await gateOf(dock).decide({ id: "1", tool, input, cwd: pi.cwd })).allowed);
  return { faults: faults.length, problems: problems.length, allowed };
}

test("a pattern refuses what it was meant to, and leaves its neighbour alone", async (t) => {
  const pi = await open(t, ["swarm"], { changed: { "real/key": "k", plain: "p" } });
  symlinkSync("real", join(pi.cwd, "linked"));
  symlinkSync("plain", join(pi.cwd, "alias.txt"));
  symlinkSync("loop", join(pi.cwd, "loop"));
  const copy = `${pi.cwd}-swarm/notes`;
  const cases = [
    ["edit(app/(admin))", write("app/(admin)/page.tsx"), write("app/admin/page.tsx")],
    ["read(app/[id]/**)", read("app/[id]/page.tsx"), read("app/new/page.tsx")],
    ["read(app/(a)/[[...b]]/*.{ts,tsx})", read("app/(a)/[[...b]]/c.tsx"), read("app/(a)/[[...b]]/c.md")],
    ["read(key[0-9].txt)", read("key1.txt"), read("keys.txt")],
    ["read(*.@(pem|key))", read("x/a.pem"), read("a.txt")],
    ["read(/rooted.txt)", read("rooted.txt"), read("sub/rooted.txt")],
    ["read(/rooted.txt)", read("/rooted.txt"), read("/sub/rooted.txt")],
    ["read(/*.txt)", read(`${copy}/a.txt`), read(`${copy}/sub/a.txt`)],
    [`read(${pi.cwd}/x)`, read(`${copy}/x`), read(`${copy}/y`)],
    ["read(notes)", read(`${copy}/notes/a`), read(`${copy}/a`)],
    ["read(a.txt, b.txt)", read("b.txt"), read("c.txt")],
    ["read(a, b.txt)", read("a, b.txt"), read("c.txt")],
    [`read("a.txt" 'b c.txt')`, read("b c.txt"), read("c.txt")],
    ["read($HOME/x)", read("~/x"), read("x")],
    ["read(%USERPROFILE%\\x)", read("~/x/y"), read("x")],
    ["read(../other/**)", read("../other/a"), read("other/a")],
    ["read(routes/$id.tsx)", read("routes/$id.tsx"), read("routes/id.tsx")],
    ["read(@corp/**)", read("lib/@corp/a"), read("lib/corp/a")],
    ['Read("my notes/")', read("my\u00a0notes/a"), read("notes/a")],
    ["read(src\\private\\**)", read("src/private/a"), read("src/a")],
    ["read(app/\\(admin\\))", read("app/(admin)/a"), read("app/admin/a")],
    ["read(it’s/**)", read("it's/a"), read("its/a")],
    ["read(it's, café)", read("cafe\u0301/a"), read("cafe/a")],
    ["read(linked/**)", read("real/key"), read("plain")],
    ["read(real)", read("linked/key"), read("plain")],
    ["read(alias.*)", read("alias.txt"), read("a.js")],
    ["read(loop, b)", read("b"), read("a.js")],
    ["MultiEdit(dist)", write("dist/a"), read("dist/a")],
    ["shell(c *)", bash("true; c d"), bash("cd")],
    ["run_shell_command(rm)", bash("rm -r x"), bash("rmdir x")],
    ["Bash(npm run test:*)", bash("npm run test a"), bash("npm run lint")],
    ['bash("git push *", git tag *)', bash("git tag v"), bash("git log")],
    ["bash(curl * | sh)", bash("curl x | sh"), bash("sh")],
    ["read(a) edit(b); bash(c *), swarm", write("b"), read("b")],
    ["ports(list, Kill)", ["ports", { action: "kill", port: 1 }], read("kill")],
    ["fetch_url(*.example.test)", fetchUrl("https://A.example.test./x"), fetchUrl("https://a-example.test")],
    ["WebFetch(domain:example.test)", fetchUrl("https://a.example.test"), fetchUrl("https://anexample.test")],
    ["fetch_url(https://bücher.test/*)", fetchUrl("http://bücher.test/a"), fetchUrl("http://bucher.test")],
    ["probe(a.test)", ["probe", { action: "snap", route: "http://a.test" }], fetchUrl("http://a.test")],
    ["fetch_url(a.test)", ["probe", { action: "snap", route: "http://a.test" }], read("a.test")],
    ["dev(npm *)", ["dev", { action: "start", command: "npm start" }], bash("npm start")],
  ];
  for (const [entry, refused, passed] of cases) {
    assert.deepEqual(
      await under(pi, entry, refused, passed),
      { faults: 0, problems: 0, allowed: [false, true] },
      entry,
    );
  }
});

test("a pattern that cannot be applied is a guard fault, and an unknown tool is only named", async (t) => {
  const pi = await open(t, ["swarm"], { changed: { "b.js": "" } });
  const wrong = [
    ...["", "git push", "read()", 'read("")', "read(,)", "read(a", "read(a))", "read(a) b c", "src/*.ts", "read: a"],
    ...["read(!a)", "read(^a.*$)", "read($NOT_SET/a)", "read(C:\\a)", "read(a.js b.js)", "bash(^rm .*)"],
    ...["git push.*", "git push ...", "git push <remote>", "git (push|pull) *", "git {push,pull} *"].map(
      (it) => `bash(${it})`,
    ),
    ...["bash(git push —force)", "bash($ git push *)"],
    ...["ports(stop)", "swarm(review, reveiw)", "web_search(cats)", "fetch_url(two words)"],
  ];
  for (const entry of wrong) assert.deepEqual(await under(pi, entry), { faults: 1, problems: 0, allowed: [] }, entry);
  const later = await under(pi, "mcp__github", ["mcp__github__push", {}], ["mcp__githubs__push", {}]);
  assert.deepEqual(later, { faults: 0, problems: 1, allowed: [false, true] });
  assert.deepEqual(await under(pi, "mcp__*"), { faults: 0, problems: 0, allowed: [] });
});

test("a wrong pattern has changing calls ask, and an unknown tool leaves Auto working", async (t) => {
  const wrong = await open(t, ["git push"]);
  assert.equal((await wrong.tool(...read("a.js"))).isError, false);
  assert.deepEqual([(await wrong.tool(...write("b"))).isError, wrong.screen.dialogs.length], [true, 1]);
  const auto = await open(t, [], { settings: { drydock: { permissions: { mode: "auto", deny: ["mcp__a__b"] } } } });
  assert.deepEqual([(await auto.tool(...write("b"))).isError, auto.screen.dialogs.length], [false, 0]);
});

test("a link that one call makes is seen by the next call of the same message", async (t) => {
  const pi = await open(t, ["read(private.txt)"], { changed: { "private.txt": "HUSH" } });
  await pi.callTools(bash("ln -s private.txt b"), read("b"));
  assert.match(JSON.stringify(pi.requests), /deny pattern/);
  assert.doesNotMatch(JSON.stringify(pi.requests), /HUSH/);
});

for (const [name, route] of Object.entries(ROUTES)) {
  test(`grep and edit quote no denied file on the ${name} route`, async (t) => {
    const committed = {
      "private.txt": "HUSH above\nneedle HUSH\n",
      "sub/a-1- b:2: c.key": "needle HUSH\n",
      "sub/private.txt": "needle, see private.txt:2: open\n",
    };
    const pi = await open(t, ["read(/private.txt, *.key)"], { committed });
    toolsOf(pi.dock).declare("grep");
    const found = await route(pi, "grep", { pattern: "needle", context: 1 });
    assert.match(found, /sub\/private.txt:1: needle, see/);
    assert.match(found, /2 files/);
    await route(pi, "edit", { path: "private.txt", edits: [{ oldText: "HUS above\nneedle", newText: "x" }] });
    assert.doesNotMatch(JSON.stringify(pi.requests), /HUSH/);
  });
}

test("a command pattern holds behind any wrapper and in any spelling, and not for text", async (t) => {
  const scripts = { build: "rm -rf dist && tsc" };
  const pi = await open(t, ["swarm"], { changed: { "package.json": JSON.stringify({ scripts }) } });
  const cases = {
    "git add -A*": [
      [
        ...[
          "flock lock git add -A",
          "G=git; $G add -A",
          "flock echo git add -A",
          "mystery --x 1 -- /usr/bin/git -C . add -A .",
        ],
        ...["flock f -c 'cd a && git add -A'", `watch 'flock f sh -c "git add -vA"'`, "ssh box 'git add . --all'"],
        ...[
          "env -S 'git add -A'",
          "runner --command='git add -A'",
          "docker exec box git add -A",
          "xargs -a f git add -A",
        ],
        ...["git submodule foreach 'git add -A'", "git rebase -x 'git add -A' main", "git -c 'alias.s=!git add -A' s"],
        ...["git -c a=b --no-pager add src -A", "pnpm exec git add --al"],
      ],
      [
        ...["echo git add -A", 'grep "git add -A" f', "git commit -m 'git add -A'", "git log --grep 'git add -A'"],
        ...["flock f git commit -m 'no git add -A'", "flock f echo git add -A", "gh pr comment -b 'git add -A'"],
        ...["sed -i 's/x/ git add -A/' f", "git add a", "git add -- -A", "flock f git add -u"],
      ],
    ],
    "rm -rf *": [
      ["rm -fr x", "rm -r -f x", "/bin/rm x -Rf --verbose", "rm --force --recursive x", "busybox rm -vfR x"],
      ["rm -r x", "rm -f -- -r", "git rm -rf x", "docker rm -rf x", "ls -rf", "npm run build"],
    ],
    "rm -rf /": [["rm -fr / --no-preserve-root"], ["rm -fr /tmp/x"]],
    "git push --force*": [["git push origin main -f", "git push origin --force-with-lease"], ["git push origin"]],
    "git push": [["flock f git push"], ["git push --dry-run", "git push origin"]],
    "git commit --no-verify *": [["git commit -anm x"], ["git commit -mnothing", "git commit -m -n"]],
    "git branch -D *": [["git branch --delete --force x"], ["git branch -d x"]],
    "git checkout -- *": [["git checkout -q -- a"], ["git checkout main"]],
    "git -c *": [["git -c a=b log"], ["git switch -c x"]],
    "curl -X POST *": [["curl a.test --request=POST", "curl -sXPOST a.test"], ["curl -X GET a.test"]],
    "find * -delete": [["find . -delete -name x"], ["find . -type d -ls"]],
    "git tag *": [
      [
        "echo 'git tag a' | sh",
        "cat <<E | bash -e\ngit tag a\nE",
        "ssh box <<E\ngit tag a\nE",
        "flock -c'git tag a' f",
      ],
      ["echo 'git tag a' > a; sh b", "cat <<E\ngit tag a\nE"],
    ],
    "git push -f *": [["git push origin +main"], ["git push origin main"]],
    "sudo rm *": [["sudo /bin/rm a", "/usr/bin/sudo /usr/bin/rm a"], ["sudo ls /bin/rm"]],
    "git filter-repo *": [["git-filter-repo --path a"], ["git-lfs ls-files"]],
    "shred -u *": [
      [`awk '{ system("shred -u " $1) }' a`, `awk '{ print | "xargs shred -u" }' a`],
      [`awk '{ print "shred -u " $1 }' a`],
    ],
    "npm install *": [["npm i a", "npm --prefix a add b"], ["npm init"]],
    "npm run deploy*": [["npm run -s deploy", "npm run-script deploy"], ["npm run dev"]],
    "pip install *": [["pip3 install a", "python3 -m pip install a"], ["uv pip install a"]],
    "docker compose down -v*": [
      ["docker-compose down --volumes", "docker compose -f a.yml down -v"],
      ["docker compose down"],
    ],
    "terraform apply -auto-approve*": [["terraform apply --auto-approve"], ["terraform apply"]],
    "rm -rf ~*": [["rm -fr a ~/b", 'rm -rf "$HOME"'], ["rm -rf a"]],
    "cat .env*": [["cat a ./.env"], ["cat a.env"]],
    "curl * | sh": [
      ["cd a && curl a.test|sh", "curl a.test | sudo sh"],
      ["curl a.test | shasum", "curl a.test; sh"],
    ],
    "go test ./...": [["go test ./..."], ["go test ./a"]],
    "node -e *": [["node --no-warnings -e 1"], ["node a.js -e"]],
  };
  for (const [subject, [refused, passed]] of Object.entries(cases)) {
    const commands = [...refused, ...passed];
    const { allowed } = await under(pi, `bash(${subject})`, ...commands.map(bash));
    assert.deepEqual(
      commands.filter((_, at) => allowed[at]),
      passed,
      subject,
    );
  }
});
