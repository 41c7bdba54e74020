// Auto's rules for file commands, variables and inline code. Commands in the tables are judged, and never run.
import assert from "node:assert/strict";
import {
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openSession } from "../../test/support/session.ts";
import { ruleContextOf } from "./context.ts";
import { applyRules } from "./rule-order.ts";

const committed = {
  "clean.js": "1\n",
  "dirty.js": "1\n",
  "src/a.ts": "a\n",
  "src/b.ts": "b\n",
  "kit/.husky/pre-commit": "a\n",
  ".gitignore": "data\n.env\n",
};
const changed = { "dirty.js": "mine\n", notes: "mine\n", "data/x": "mine\n", ".env": "A=1\n" };

async function open(t, drydock = {}) {
  const permissions = { mode: "auto", classifier: "rules" };
  const settings = { defaultProjectTrust: "always", drydock: { permissions, ...drydock } };
  const pi = await openSession(t, { settings, committed, changed, features: ["permissions", "undo"] });
  const cwd = realpathSync(pi.dock.ctx.cwd);
  const kindOf = async (command) => {
    const facts = {
      id: "call",
      tool: "bash",
      cwd,
      shell: { command, cwd },
      reads: [],
      writes: [],
      named: { reads: [] },
    };
    return (await applyRules(pi.dock, facts, ruleContextOf(pi.dock, facts))).kind;
  };
  /** `open` asks too, though an approval can be remembered. */
  const check = async (table) => {
    const wrong = [];
    for (const [expected, commands] of Object.entries(table)) {
      for (const command of commands) {
        const kind = await kindOf(command);
        if (kind !== expected) wrong.push(`${command}: ${kind}, not ${expected}`);
      }
    }
    assert.deepEqual(wrong, []);
  };
  const run = async (command) => assert.ok(!(await pi.tool("bash", { command })).isError, command);
  return { pi, cwd, check, run };
}

test("file commands run where git or a checkpoint can bring back what they replace", async (t) => {
  const { cwd, check } = await open(t);
  symlinkSync("../elsewhere", join(cwd, "way-out"));
  writeFileSync(join(cwd, "large"), Buffer.alloc(17 << 20));
  writeFileSync(join(cwd, "twin"), "a");
  linkSync(join(cwd, "twin"), join(cwd, "data/twin"));
  await check({
    safe: [
      "mkdir -p x/y && touch x/y/z && cp src/*.ts x/y",
      "cat > new.py <<'EOF'\nprint('$(rm a)')\nEOF",
      "ls > clean.js; echo a >> data/x; ls | tee -a notes",
      "cp /etc/hosts .",
      "cp clean.js dirty.js",
      "mv src lib && sed -i s/a/b/ lib/a.ts",
      "cd src\ntouch ../top",
      "sed -i '' '/x/d' dirty.js",
      "sed -i.bak -e '1i\\  we; e b' -e 's|a|w b|g' notes",
      "sed -n '/a/,/b(/p' clean.js",
    ],
    open: [
      "ls > notes",
      "cp clean.js data/x",
      "sed -i 1d data/x",
      "mv clean.js large",
      "mv data/x y && ls > y",
      "mv data d && cp clean.js d/x",
    ],
    unproven: [
      ": > clean.js",
      "sed -i 's/a/b/w out' clean.js",
      "sed -i -f edits clean.js",
      "ls | xargs sed -i '' '/x/d'",
      "cat > go.sh <<'EOF'\nls\nEOF\nsh go.sh",
      "echo a >> twin",
      "touch ./-oout && sort *t",
      "git stash pop && ls > clean.js",
    ],
    floor: [
      "ls > way-out",
      "cp .env copy",
      "mv /etc/hosts .",
      "mv notes /dev/null",
      "cp -r kit/. .",
      "mkdir .husky",
      "cat > go.sh <<'EOF'\nrm notes\nEOF\nsh go.sh",
      "sed -i '1e date' clean.js",
      "sed -i 's/a/b/ge' clean.js",
      "sed -i '1r .env' clean.js",
      "sed -i '' 'w ../out' clean.js",
    ],
  });
});

test("a project's script may replace and remove its build output, and nothing else that git ignores", async (t) => {
  const { pi, check } = await open(t);
  const scripts = {
    build: "cp src/*.ts dist && chmod +x dist/a.ts && rm -rf dist",
    test: "cp clean.js data/x",
    lint: "true",
  };
  pi.write({ ".gitignore": "data\ndist\n", "dist/a.ts": "old", "package.json": JSON.stringify({ scripts }) });
  await check({
    safe: ["npm run build", "git add -A && npm run lint && npm run build"],
    open: ["npm test", "cp src/a.ts dist"],
    unproven: ["sed -i s/true/false/ package.json && npm run lint"],
  });
});

test("without checkpoints only git counts", async (t) => {
  const { check } = await open(t, { undo: { enabled: false } });
  await check({ safe: ["sed -i 1d clean.js", "mv notes kept"], open: ["sed -i 1d dirty.js", "cp clean.js notes"] });
});

test("rm runs only on what the agent made, and nobody else has changed", async (t) => {
  const { pi, cwd, check, run } = await open(t);
  for (const path of ["made/one.py", "edited.py", "clean.js"]) await pi.tool("write", { path, content: "a\n" });
  await run("echo a > two && mkdir box && cp notes box && touch old && echo b >> notes && mv dirty.js moved");
  await run("sed -i.bak s/a/b/ two; mv old renamed");
  await run("touch over && mv src/b.ts over");
  pi.write({ "edited.py": "the user's", "box/theirs": "a" });
  await check({
    safe: ["rm made/one.py two renamed", "rm -rf made", "rm box/notes", "ls > log; cat log; rm -f log"],
    floor: [
      ...["clean.js", "edited.py", "notes", "moved", "over", "-r box", "missing", "two notes"].map((it) => `rm ${it}`),
      "mv notes two; rm two",
      "mv notes made; rm -r made",
      "mv -t made notes; rm -r made",
      "mv notes two.old; rm two*",
      "touch notes; rm notes",
      "f=two; rm $f",
      "echo notes | xargs rm two",
      "for i in $(ls); do rm two; mv notes two; done",
    ],
  });
  await run("rm -r made two");
  assert.deepEqual([existsSync(join(cwd, "made")), pi.screen.dialogs.length], [false, 0]);
});

test("scratch files are new or the agent's own, and in nobody's private folder", async (t) => {
  const { pi, check, run } = await open(t);
  const [scratch, ours] = ["scratch-", "drydock-"].map((prefix) => mkdtempSync(`/tmp/${prefix}`));
  t.after(() => [scratch, ours].map((path) => rmSync(path, { recursive: true })));
  mkdirSync(join(scratch, "checkout/.git"), { recursive: true });
  writeFileSync(join(scratch, "theirs"), "a");
  await run(`ls > ${scratch}/log`);
  assert.ok(!(await pi.tool("write", { path: `${scratch}/note`, content: "a" })).isError);
  await check({
    safe: [
      `ls > ${scratch}/log`,
      `rm ${scratch}/{log,note}`,
      `cd ${scratch} && mkdir a && cp log a`,
      `cp -r src ${scratch}`,
    ],
    open: [`mv data/x ${scratch}`],
    floor: [
      `ls > ${scratch}/theirs`,
      `rm ${scratch}/theirs`,
      `ls > ${ours}/a`,
      `ls > ${scratch}/checkout/a`,
      "ls > ~/a",
    ],
  });
});

test("variables, substitutions and loops run where they are proven and feed a reader", async (t) => {
  const { check } = await open(t);
  await check({
    safe: [
      'ls; echo "status $?"',
      'cd "$(git rev-parse --show-toplevel)" && cat "$(pwd)/clean.js"',
      "git diff $(git merge-base HEAD main)",
      'n=$(ls | wc -l) && [ "$n" -gt 1 ] && echo $((n + 1))',
      'for f in src/*.ts; do t=$(head -1 "$f"); printf "%s\\n" "$t"; done',
      "for f in $(ls); do wc -l $f; done",
      "set -euo pipefail; f=clean.js; diff $f <(sort notes)",
      "cat > new <<EOF\nmade $(date)\nEOF",
    ],
    unproven: [
      "cat $(echo .env)",
      "sort $(echo -o notes) clean.js",
      "f=new; touch $f",
      'for f in src/*; do mv "$f" .; done',
      "p=ls; $p",
      "f=.env; false && f=notes; cat $f",
      "f=.env; (f=notes); cat $f",
      "f=.env; f=notes | true; cat $f",
      "f=.env; if false; then f=notes; else cat $f; fi",
      "f=notes; for i in $(ls); do cat $f; f=.env; done",
      "x=$(cat notes); echo $((x))",
      "x=$(cat notes); [ $x ]",
      "HOME=src; ls ~",
      "echo $SOMETHING",
      '[ -n "$API_TOKEN" ]',
      "cat <<EOF\n$SOMETHING\nEOF",
    ],
    floor: [
      "f=.env; cat $f",
      "f=.env; f=notes true; f=notes cat $f",
      "for f in notes .en*; do cat $f; done",
      "p=rm; $p notes",
      "$(echo rm) notes",
      "o=--hard; git reset $o",
      "echo $(rm notes)",
      "echo $API_TOKEN",
      "cat > new <<EOF\n$DB_PASSWORD\nEOF",
    ],
  });
});

test("inline code goes to the model only where it seems just to print", async (t) => {
  const { check } = await open(t);
  await check({
    unproven: [
      `cat notes | python3 -c "import json, sys\nfor it in json.load(sys.stdin): print(it.get('id'))"`,
      "python3 - <<'EOF'\nfrom collections import Counter\nprint(Counter(open('notes').read()))\nEOF",
      "python -c 'import numpy; print(numpy.__version__)'",
      `node -p "require('./package.json').version"`,
      `node -e "const lib = require('lib'); console.log(Object.keys(lib))"`,
    ],
    floor: [
      `python -c "import os; print(os.remove('notes'))"`,
      `python -c "print(open('notes', 'w'))"`,
      `python -c "print(open('.env').read())"`,
      `python -c "from app import db; print(db.drop_all())"`,
      `python -c "import json, requests; print(requests.post('x'))"`,
      `python -c "print(__import__('shutil'))"`,
      `node -e "console.log(require('fs').rmSync('notes'))"`,
      `node -e "const fs = require('fs'); console.log(fs.rmSync('notes'))"`,
      `node -e "console.log(require('child_process').execSync('ls'))"`,
      "node -p process.env",
    ],
  });
});
