import assert from "node:assert/strict";
import { test } from "node:test";
import { criteriaOf } from "../../lib/domain/criteria/find.ts";
import { adf } from "../../scripts/scripted/jira.ts";
import { KEY, shipSession } from "../../test/support/ship.ts";
import { call } from "../../test/support/world.ts";

/** A description, its criteria, and its fields. */
const CARDS = {
  "groups under a plain title": [
    "Acceptance criteria:\nGuests can:\n- browse\n- pay\n\nAdmins (level 2) cannot:\n- pay\n\nOut of scope:\n- no",
    ["Guests can: browse", "Guests can: pay", "Admins (level 2) cannot: pay"],
  ],
  "groups as list items": [
    "## AC\n- Guests can:\n  - browse\n    - by name\n  - pay\n- **Admins**\n  1. refund\n- It is fast",
    ["Guests can: browse; by name", "Guests can: pay", "Admins: refund", "It is fast"],
  ],
  "bold labels": [
    "**Acceptance Criteria**\n\n**Cart**\n- a\n\n---\n\n**Checkout:**\n\nGuests can:\n- b\n\n*Mail*\n- c\n\n**Dev notes**\n- no",
    ["Cart: a", "Checkout: Guests can: b", "Mail: c"],
  ],
  "criteria that are bold themselves": ["## AC\n**Works offline**\n\n**Is fast**", ["Works offline", "Is fast"]],
  "headings under a bold title": ["**AC**\n### Web\n- a\n### App\n- a\n## Rollout\n- no", ["Web: a", "App: a"]],
  "two sections": [
    "## Acceptance criteria (API)\n- a\n## Design\n- no\n## ✅ Additional acceptance criteria – UI\n- b\n- a",
    ["a", "b"],
  ],
  "a note among the groups": ["## AC\n- a\nNote: no\n**Notes**\n- no\n**Errors**\n- b", ["a", "Errors: b"]],
  "a field about the criteria": [
    "AC Reviewed: Yes\n\nAcceptance criteria:\n- a\nAC Reviewed: Yes",
    ["a"],
    { "AC Reviewed": "Yes", "Acceptance criteria approved by": "Ada", "Acceptance Criteria": "See description" },
  ],
  "a field and a section": ["## AC\n- b", ["Guests can: a", "b"], { "Acceptance Criteria": "Guests can:\n- a" }],
  "numbered lines with no title": ["Intro\nAC1: a\nAC2: b\n## Next\nno", ["AC1: a", "AC2: b"]],
  "a table's row": ["| Owner | Ada |\n| Acceptance criteria | - a<br>- b |\n| Size | 3 |", ["a", "b"]],
  "scenarios in code": [
    "## AC\n```gherkin\nScenario: x\n  Given a\n  Then b\nScenario: y\n  Given c\n```",
    ["Scenario: x; Given a; Then b", "Scenario: y; Given c"],
  ],
  "a group named like a part of a card": ["## AC\n**Attachments**\n- a", ["Attachments: a"]],
  "another script": ["AC:\n- 購入できる", ["購入できる"]],
  "prose that names them": ["Write acceptance tests.\nLater.\n- Add acceptance tests\n- no", []],
};

for (const [what, [description, expected, fields = {}]] of Object.entries(CARDS)) {
  test(`every criterion is found: ${what}`, () => {
    assert.deepEqual(criteriaOf(description, Object.entries(fields)), expected);
  });
}

test("/ship and /jira verify rate the criteria at both ends of a long card", async (t) => {
  const criteria = ["Guests can: enter a code", "Admins: end a code"];
  const ratings = criteria.map((criterion) => {
    return { criterion, rating: "covered", evidence: [{ file: "src/cart.js", line: 1 }], note: "" };
  });
  const pi = await shipSession(t, { features: ["ship", "jira"], jobs: { rater: () => call("submit", { ratings }) } });
  const first = ["Acceptance criteria:", "Guests can:", "- enter a code", "Background:", "history ".repeat(1500)];
  pi.jira.cards[KEY].fields = { description: adf(...first, "More acceptance criteria:", "Admins:", "- end a code") };
  assert.match(await pi.ship(KEY), /2 of 2 criteria covered/);
  assert.match(await pi.command("/jira verify"), /2 covered/);
  const asked = pi.asked("rater").map(({ first }) => first.includes(`1. ${criteria[0]}\n2. ${criteria[1]}\n`));
  assert.deepEqual(asked, [true, true]);
});

test("/ship's rater gets the end of a long card that states no criteria", async (t) => {
  const pi = await shipSession(t, { features: ["ship", "jira"] });
  pi.jira.cards[KEY].fields = { description: adf("history ".repeat(1500), "A code must expire.") };
  await pi.ship(KEY);
  assert.ok(pi.asked("rater")[0].first.includes("A code must expire."));
});
