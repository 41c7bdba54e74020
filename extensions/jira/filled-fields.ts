// The fields of a card that have no place of their own in its text.
import { isRecord } from "../../lib/base/schema.ts";
import { count, oneLine, stripControls } from "../../lib/base/text.ts";
import type { Card } from "./fetch-card.ts";
import { textOf } from "./values.ts";

const SHOWN_ELSEWHERE =
  /^(summary|status|issuetype|priority|assignee|labels|parent|subtasks|issuelinks|description|attachment|comment|security)$/;
/** What Jira works out from other fields, or keeps about the reader. */
const DERIVED =
  /^(aggregate\w+|progress|workratio|lastViewed|watches|statusCategory|statuscategorychangedate|issuerestriction|thumbnail)$/;
/** What Jira keeps in text fields for itself: the rank, the development panel's cache, and the time in each status. */
const BOOKKEEPING = /^(\d\|\w+:\w*$|\{\}$|\{(summaryBean=|[\w-]+=\{)|\d+_\*:\*_)/;
const SECONDS = /^time(spent|estimate|originalestimate)$/;

export function filledFields(card: Card, mask: (text: string) => string): [name: string, text: string][] {
  const { fields = {}, names = {} } = card.issue;
  return Object.entries(fields).flatMap(([id, value]): [string, string][] => {
    if (SHOWN_ELSEWHERE.test(id) || DERIVED.test(id)) return [];
    const text = stripControls(mask(fieldText(card, id, value))).trim();
    return text ? [[oneLine(names[id] ?? id), text]] : [];
  });
}

function fieldText({ issue, read }: Card, id: string, value: unknown): string {
  if (typeof value === "string") return BOOKKEEPING.test(value) ? "" : read(textOf(value, read));
  if (SECONDS.test(id) && typeof value === "number")
    return textOf(issue.fields?.timetracking, read) ? "" : `${Number((value / 3600).toFixed(2))}h`;
  if (!isRecord(value)) return textOf(value, read);
  if (id === "votes") return value.votes ? textOf(value.votes, read) : "";
  if (id === "worklog") return value.total ? `${count(Number(value.total), "entry", "entries")}, not shown` : "";
  // The card's key names its project.
  if (id === "project") return textOf(value.name, read);
  return textOf(value, read);
}
