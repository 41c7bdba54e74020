// How a call and a card look in the terminal.

import type { MessageRenderer } from "@earendil-works/pi-coding-agent";
import type { TicketMessage } from "../../lib/contracts/ticket.ts";
import { drawReport } from "../../lib/ui/report-view.ts";
import { toolRenderers } from "../../lib/ui/tool-view.ts";
import type { Request } from "./schema.ts";

const FOLDED_ROWS = 14;

export const renderers = toolRenderers<Request>(
  "jira",
  (it) => [it.action, it.key, it.jql, it.project, it.summary, it.status, it.public && "to the customer"],
  { tags: ["jira_cards"], prose: ["jira_card"] },
);

export const renderCard: MessageRenderer<TicketMessage["details"]> = ({ details }, { expanded, outputPad }, theme) =>
  drawReport(details?.text ?? "", { theme }, { expanded, padding: outputPad, rows: FOLDED_ROWS, titled: true });
