import assert from "node:assert/strict";
import { test } from "node:test";
import { visibleWidth } from "@earendil-works/pi-tui";
import { changeRows } from "./change-rows.ts";
import { plainLines, textRows, wrapRow } from "./question-rows.ts";
import { QuestionScreen } from "./question-screen.ts";
import { valueLines } from "./value-lines.ts";

const theme = { fg: (_colour, text) => text, bold: (text) => text, inverse: (text) => `\x1b[7m${text}\x1b[27m` };
const [ENTER, RIGHT] = ["\r", "\x1b[C"];

function open(view, height = 20) {
  const answers = [];
  const host = { theme, height: () => height, scrollConversation() {}, done: (choice) => answers.push(choice) };
  const screen = new QuestionScreen({ title: "Allow it?", rows: [], choices: ["Yes", "No"], ...view }, host);
  const press = (...keys) => keys.map((key) => screen.handleInput(key));
  return { screen, answers, press };
}

test("two versions of a line never look alike", () => {
  for (const [before, after, ...rows] of [
    ["a\n", "a\r\n", "-1 a [LF]", "+1 a [CRLF]"],
    ["a\n", "a", "-1 a [LF]", "+1 a [no line end]"],
    ["\ta\n", "    a\n", "-1 →a", "+1 ····a"],
    ["a\n", "a \n", "-1 a", "+1 a·"],
    ["ab\n", "a\u200bb\n", "-1 ab", "+1 a\\u{200b}b"],
    ["a b\n", "a\u00a0b\n", "-1 a·b", "+1 a\\u{a0}b"],
    ["a\n", "\ufeffa\n", "-1 a", "+1 \\u{feff}a"],
    ["", "\x1b[2J\u{e0041}\r\u202e\n", "+1 \\u{1b}[2J\\u{e0041}\\u{d}\\u{202e}"],
  ])
    assert.deepEqual(plainLines(changeRows(before, after)), rows);
});

test("what differs in a long line is marked and in sight, also without colours", () => {
  for (const length of [20, 2000]) {
    const line = (word) => `${"same ".repeat(length)}${word} end\n`;
    const rows = changeRows(line("old"), line("new"));
    const shown = open({ rows }).screen.render(80).join("\n");
    for (const word of ["old", "new"]) assert.ok(shown.includes(theme.inverse(word)));
    assert.match(plainLines(rows).at(-1), /differs: "old" becomes "new"/);
  }
});

test("wrapping loses no character and passes no width", () => {
  const text = "日本語  e\u0301 👍 word ".repeat(9) + "x".repeat(200);
  for (let width = 6; width < 90; width += 7) {
    const lines = wrapRow({ gutter: "+1 ", spans: [{ text }, { text, marked: true }] }, width);
    assert.equal(lines.flatMap(({ spans }) => spans.map((span) => span.text)).join(""), text + text);
    assert.ok(plainLines(lines).every((line) => visibleWidth(line) <= width));
  }
});

test("every row and all of the note can be reached, with the title, choices and hints in place", () => {
  const words = (stem, length) => Array.from({ length }, (_, n) => `${stem}${n}.`);
  const [rows, note, choices] = [words("row", 90), words("note", 120), words("Choice", 7)];
  for (const [width, height] of [
    [40, 24],
    [80, 18],
    [120, 40],
  ]) {
    const { screen, press } = open({ rows: textRows(rows.join("\n")), note: note.join(" "), choices }, height);
    let seen = "";
    for (let page = 0; page < 70; page++) {
      const lines = screen.render(width);
      assert.ok(lines.length <= height && lines.every((line) => visibleWidth(line) <= width));
      assert.match(lines.join("\n"), /Allow it\?.*Choice0.*Choice6.*scroll.*cancel/s);
      seen += lines.join("\n");
      press(RIGHT);
    }
    assert.deepEqual(
      [...rows, ...note].filter((word) => !seen.includes(word)),
      [],
    );
  }
});

test("a number highlights its row, and the Enter after one that no row has takes nothing", () => {
  const choices = Array.from({ length: 12 }, (_, n) => `${n + 1}. row`);
  for (const [keys, taken] of [
    [["2"], [1]],
    [["\x1b[50u"], [1]],
    [["\x1b[57401u"], [1]],
    [["\x1bOr"], [1]],
    [["1", "2"], [11]],
    [["2", "3"], [2]],
    [["1", "3"], []],
    [["0"], []],
  ]) {
    const { press, answers } = open({ choices });
    press(...keys, ENTER);
    assert.deepEqual(answers, taken, keys.join());
  }
});

test("typed text moves no highlight, and the Enter after it takes nothing and says how to choose", () => {
  const texts = [[..."/trust-project"], ["k"], ["\x1b[106u"], ["é"], ["\x1b[200~ok\x1b[201~"], ["a", "\t", "\x7f"]];
  for (const choices of [
    ["a", "b", "c"],
    ["1. a", "2. b", "3. c"],
  ])
    for (const keys of [...texts, [..."3 more"], [..."take 1"]]) {
      const { screen, press, answers } = open({ choices, selected: 1 });
      press(...keys, ENTER);
      assert.deepEqual(answers, [], keys.join(""));
      assert.match(screen.render(80).join("\n"), /Nothing was chosen\. Choose with ↑↓/);
      press(ENTER, ...keys, "\x1b[A", ENTER);
      assert.deepEqual(answers, [1, 0], keys.join(""));
    }
});

test("nested arguments are lines of names and values", () => {
  const values = { to: ["a", "b"], mail: { body: "one\nto: c", cc: [], at: null }, rows: [{ id: 1, on: true }] };
  const mail = ["mail:", "  body:", "    │ one", "    │ to: c", "  cc: (empty)", "  at: (none)"];
  assert.deepEqual(valueLines(values), ["to:", "  - a", "  - b", ...mail, "rows:", "  - id: 1", "    on: true"]);
});
