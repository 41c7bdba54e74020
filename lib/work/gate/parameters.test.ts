import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openSession } from "../../../test/support/session.ts";
import { toolsOf } from "./toolbox.ts";

test("every tool of ours names a parameter that it does not have, and does nothing", async (t) => {
  const pi = await openSession(t, { committed: { a: "one" } });
  const ours = pi.session.getAllTools().filter(({ name }) => toolsOf(pi.dock).own(name));
  assert.ok(ours.length > 10);
  const edit = { oldText: "one", newText: "two" };
  const rows = [
    ...ours.map(({ name }) => [name, { zzz: 1 }, /Unknown parameter "zzz"\. Nothing was done/]),
    ["bash", { command: "echo > a", workdir: "x" }, /"workdir" \(did you mean "working_dir"\?\)/],
    ["bash", { cmd: "true" }, /"cmd" \(did you mean "command"\?\)/],
    ["dev", { action: "logs", errors_only: true }, /did you mean "errorsOnly"/],
    ["edit", { path: "a", edits: [{ ...edit, replace_all: true }] }, /"edits\[0\].replace_all"/],
    ["edit", { path: "a", edits: JSON.stringify([{ old_text: "one", newText: "" }]) }, /did you mean "oldText"/],
    ["edit", { path: "a", ...edit, old_string: "other" }, /differ/],
    ["probe", { steps: [{ action: "click", selecter: "a" }] }, /"steps\[0\].selecter".*"selector"/],
    ["ask_user", { question: "?", options: ["a", { label: "b", descr: "c" }] }, /options\[1\].descr.*"description"/],
    ["ask_user", { question: "?", options: ["a", "b"], multiple: true }, /did you mean "allow_multiple"/],
  ];
  const results = await pi.callTools(...rows.map(([name, input]) => [name, input]));
  for (const [at, [name, , pattern]] of rows.entries()) {
    assert.match(results[at].text, pattern, name);
    assert.equal(results[at].isError, true);
  }
  assert.equal(readFileSync(join(pi.cwd, "a"), "utf8"), "one");

  const fine = await pi.callTools(
    ["bash", { command: "true", timeout: null, working_dir: null, other: null }],
    ["edit", { file_path: "a", old_string: "one", new_string: "two", replace_all: false, edits: null }],
    ["ask_user", { questions: null, question: "?", options: ["a", "b"], multiSelect: true }],
  );
  assert.deepEqual(
    fine.flatMap(({ isError, text }) => (isError ? text : [])),
    [],
  );
});
