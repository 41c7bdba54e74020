// What other features may expect of the `jira` tool.

export type TicketInput = {
  action: "get" | "search" | "comment" | "create" | "transition";
  key?: string;
  jql?: string;
  body?: string;
  project?: string;
  type?: string;
  summary?: string;
  parent?: string;
  fields?: Record<string, unknown>;
  status?: string;
  limit?: number;
  /** On a service desk card, the customer may read the comment. */
  public?: boolean;
};

export type TicketLink = { key: string; url: string };

export type TicketHeading = TicketLink & { summary: string; status: string };

export type Ticket = TicketHeading & {
  /** As Markdown. */
  description: string;
  /** The acceptance criteria. Empty if the card states none. */
  criteria: string[];
  /** The web addresses in its description, fields and comments. */
  urls: string[];
  /** It is a service desk card, or has a security level or restricted comments, so its text must not be published. */
  restricted?: boolean;
};

export type TicketList = { cards: TicketHeading[]; more: boolean };

export type TicketOutputByAction = {
  get: Ticket;
  search: TicketList;
  comment: TicketLink;
  create: TicketLink;
  transition: TicketLink & { status: string };
};

/** Every field that some action gives. */
export type TicketOutput = Partial<Ticket & TicketList>;

/** A message of this shape is drawn as a card in the terminal. */
export type TicketMessage = { customType: "jira-card"; details: { text: string }; display: true };
