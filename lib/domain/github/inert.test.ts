// What GitHub would make of outside text.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Marked } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { parseHTML } from "linkedom";
import { inertCommitMessage, inertMarkdown, inertTitle } from "./inert.ts";

/** What a reader sees, the part of it in which GitHub looks for names, and the elements. */
function rendered(markdown) {
  const { body } = parseHTML(`<html><body>${new Marked().parse(markdown)}</body></html>`).document;
  const [seen, tags] = [body.textContent.trim(), [...body.querySelectorAll("*")].map((it) => it.localName)];
  for (const code of body.querySelectorAll("code, a")) code.replaceWith(" ");
  return { seen, tags, prose: body.textContent };
}

test("names and references become code, markup is escaped, and code stays as it is", () => {
  const cases = {
    "fixes #12 cc:@ada": "fixes `#12` cc:`@ada`",
    "Closes o/r#3, GH-4 and https://github.com/o/r/issues/5.":
      "Closes `o/r#3`, `GH-4` and `https://github.com/o/r/issues/5`.",
    "<details> Promise<User> <!-- &amp; R&D": "&lt;details> Promise&lt;User> &lt;!-- &amp;amp; R&D",
    "run `pnpm --filter @shop/api  test <a>` for @shop/team":
      "run `pnpm --filter @shop/api  test <a>` for `@shop/team`",
    "# __init__ and snake_case ![a](b)": "\\# \\_\\_init\\_\\_ and snake_case ![a]\\(b)",
    "see https://example.com/a_b_?c=1#2, ada@example.com": "see <https://example.com/a_b_?c=1#2>, ada@example.com",
    "two\n```\n@lines": "````text\ntwo\n```\n@lines\n````",
  };
  for (const [typed, markdown] of Object.entries(cases)) assert.equal(inertMarkdown(typed), markdown);
  assert.equal(inertTitle("fixes #12 cc:@ada Promise<User> `@a/b`"), "fixes `#12` cc:`@ada` Promise<User> `@a/b`");
  assert.equal(
    inertCommitMessage("Add it [skip ci]\n\n`it Resolves: o/r#1 now`, a@example.com"),
    "Add it (skip ci)\n\n`it Resolves: `o/r#1` now`, a@example.com",
  );
});

test("whatever is typed, a reader sees it and nothing in it is live", async () => {
  const words = [..."`*_~$\\<>&;#@[]()!|:-+=. a1", "``", "@ada", "#12", "GH-1", "<b>", "&lt;", "1. ", "https://a.b/c"];
  const bare = (text) => text.replace(/[` ]/g, "");
  const property = fc.property(fc.array(fc.constantFrom(...words), { maxLength: 12 }), (parts) => {
    const { seen, tags, prose } = rendered(`- ${inertMarkdown(parts.join(""))}\n- end`);
    assert.equal(bare(seen).trim(), `${bare(parts.join(""))}\nend`.trim());
    assert.deepEqual(
      tags.filter((tag) => tag !== "code" && tag !== "a"),
      ["ul", "li", "li"],
    );
    assert.doesNotMatch(prose, /(?<![a-z\d])(@[a-z\d]|GH-\d)|#\d+(?![a-z\d])/i);
  });
  await fc.assert(property, { seed: 1, numRuns: 1500 });
});
