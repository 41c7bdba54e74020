// How a call and a card look in the terminal.

import type { MessageRenderer } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { count, oneLine, stripControls } from "../../lib/base/text.ts";
import type { TicketMessage } from "../../lib/contracts/ticket.ts";
import { toolRenderers } from "../../lib/ui/tool-view.ts";
import type { Request } from "./schema.ts";

const FOLDED_LINES = 12;

export const renderers = toolRenderers<Request>(
  "jira",
  (it) => [it.action, it.key, it.jql, it.project, it.summary, it.status, it.public && "to the customer"],
  {
    tags: ["jira_card", "jira_cards"],
  },
);

export const renderCard: MessageRenderer<TicketMessage["details"]> = ({ details }, { expanded }, theme) => {
  const [title = "", ...lines] = stripControls(details?.text ?? "").split("\n");
  const shown = expanded ? lines : lines.slice(0, FOLDED_LINES).map((line) => oneLine(line));
  const rest = lines.length - shown.length;
  const more = rest > 0 ? [theme.fg("dim", `… ${count(rest, "more line")}`)] : [];
  return new Text([theme.fg("accent", title), ...shown, ...more].join("\n"), 1, 0);
};
