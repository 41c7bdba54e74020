import assert from "node:assert/strict";
import { test } from "node:test";
import { reviewedPull } from "../../../test/support/pull-review.ts";
import { openGitHub } from "./api.ts";
import { hunksOfPull, isInOneHunk, isUnprocessable, postReview } from "./pull-reviews.ts";

test("GitHub takes a comment just where the hunks say, and refuses a long body or a second pending review", async (t) => {
  const { pi, state, push } = await reviewedPull(t);
  const [gh, commit] = [await openGitHub(pi.dock, pi.cwd), push({})];
  const hunks = await hunksOfPull(gh, 1);
  const takes = (more) =>
    postReview(gh, 1, { commit, body: "b", comments: [], ...more }).then(Boolean, (error) => {
      if (!isUnprocessable(error)) throw error;
      return false;
    });
  const ranges = { "1-5": true, "27-27": true, "6-6": false, "5-27": false };
  for (const [range, fits] of Object.entries(ranges)) {
    const [from, to] = range.split("-").map(Number);
    const comment = { path: "src/a.js", body: "c", from, to };
    assert.deepEqual([isInOneHunk(hunks, comment.path, comment), await takes({ comments: [comment] })], [fits, fits]);
  }
  assert.equal(await takes({ body: "b".repeat(65_537) }), false);
  state.reviews.push({ by: "me", body: "", state: "COMMENTED", pending: true });
  assert.equal(await takes({}), false);
});
