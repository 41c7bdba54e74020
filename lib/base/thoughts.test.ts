import assert from "node:assert/strict";
import { test } from "node:test";
import { withoutThoughts } from "./thoughts.ts";

test("thoughts are taken out, however they are marked", () => {
  for (const answer of [
    "thoughts</think>Add prices",
    "Hm, `a.js` changed.\n\nSo.\n</think>\n\nAdd prices",
    "hm </think> Add prices",
    "one</think>two</think>Add prices",
    "<think>a ` and\n```\n</think>Add prices",
    "<THINKING>a</THINKING>\n<think>b</think>Add prices",
    "Add prices\n<think>was that right",
    "Add prices <thinking>Fine.</thinking>",
    "<seed:think>a</seed:think>Add prices",
    "[THINK]a[/THINK]Add prices",
    "◁think▷a◁/think▷Add prices",
    "<|channel>thought\na<channel|>Add prices",
    "<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>Add prices<|return|>",
    "<|channel|>final<|message|>Add prices",
    "analysisWe need a subject.assistantfinalAdd prices",
  ]) {
    assert.equal(withoutThoughts(answer), "Add prices", answer);
  }
});

test("thoughts that never end, or that may be the answer, leave nothing", () => {
  for (const answer of [
    "<think>Add prices",
    "a</think>",
    "<|channel|>analysis<|message|>a",
    "hm </think> add prices",
  ]) {
    assert.equal(withoutThoughts(answer), "", answer);
  }
});

test("an answer about the markers keeps them", () => {
  for (const answer of ["Strip `</think>` tags", "Hide <think> blocks", "Parse <think> and </think> alike"]) {
    assert.equal(withoutThoughts(answer), answer);
  }
  for (const answer of ["Strip </think> tags", "Handle a stray </think>\n\nWhy.", "See:\n```\n</think>\n```"]) {
    assert.equal(withoutThoughts(`hm</think>${answer}`, { mayQuote: true }), answer);
  }
});
