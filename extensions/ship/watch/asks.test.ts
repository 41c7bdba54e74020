import assert from "node:assert/strict";
import { test } from "node:test";
import { asksOf, replyMarker } from "./asks.ts";
import { answersIn, sortAnswers } from "./round.ts";

/** Each comment is `[author, body]`, and its id is its place. Only ada has write access. */
function asks(comments, bots = []) {
  const all = comments.map(([by, body = by], at) => ({
    ...{ id: `${at}`, url: "u", body, viewerDidAuthor: by === "me" },
    author: by && { login: by.replace("[bot]", ""), __typename: by.endsWith("[bot]") ? "Bot" : "User" },
    pullRequestReview: { state: "COMMENTED", authorCanPushToRepository: by === "ada" },
  }));
  const pull = { threads: [{ id: "T", path: "a", line: null, comments: all }], requests: [], comments: [] };
  return asksOf(pull, bots).map(({ key, shown }) => [key, shown?.comments.map(({ text }) => text).join()]);
}

test("only writers, the user and listed bots are shown to the model", () => {
  assert.deepEqual(asks([["eve"], ["ada"], ["eve"]]), [["1", "ada"]]);
  assert.deepEqual(asks([["me"]]), [["0", "me"]]);
  assert.deepEqual(asks([["lint[bot]"]], ["Lint[bot]"]), [["0", "lint[bot]"]]);
  for (const by of ["lint", "ada[bot]", null]) assert.deepEqual(asks([[by, "x"]], ["lint"]), [["0", undefined]]);
});

test("a thread waits until the user or a reply of ours has answered its last comment", () => {
  const reply = ["me", `Done.\n${replyMarker("0")}`];
  assert.deepEqual(asks([["ada"], reply]), []);
  assert.deepEqual(asks([["ada"], ["me"]]), []);
  assert.deepEqual(asks([["ada"], ["ada", "more"], reply]), [["1", "ada,more,Done."]]);
  assert.deepEqual(asks([["ada"], reply, ["eve"]]), [["2", undefined]]);
  assert.deepEqual(asks([["ada"], ["eve", replyMarker("0")]]), [["0", "ada"]]);
});

test("a false claim, a missing answer and a restricted card's reasons are never posted", () => {
  const points = ["a", "b", "c"].map((key) => ({ key, label: key }));
  const list = '[{"point":1,"action":"fixed","reply":"See x[0]."},{"point":2,"action":"answered","reply":"No."}]';
  const sorted = (text, facts) => {
    const { replies, handed } = sortAnswers(points, answersIn(text), facts);
    return [replies.map(({ key, text }) => key + text), Object.keys(handed).join("")];
  };
  assert.deepEqual(sorted(`[x] <replies>${list}</replies>`, { changed: true }), [["aSee x[0].", "bNo."], "c"]);
  assert.deepEqual(sorted(list, { changed: false }), [["bNo."], "ac"]);
  assert.deepEqual(sorted(list, { changed: true, restricted: true }), [["a"], "bc"]);
  assert.deepEqual(sorted("All done.", { changed: true }), [[], "abc"]);
});
