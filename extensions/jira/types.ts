// The parts of Jira's replies that we read.
import type { TicketOutputByAction } from "../../lib/contracts/ticket.ts";
import type { Parts } from "../../lib/domain/images/fit.ts";

export interface AdfMark {
  type: string;
  attrs?: Record<string, unknown>;
}

export interface AdfNode extends AdfMark {
  version?: number;
  text?: string;
  marks?: AdfMark[];
  content?: AdfNode[];
}

/** ADF on Cloud, wiki markup on Data Center. */
export type RichText = AdfNode | string | null | undefined;

export interface Person {
  displayName?: string;
  name?: string;
}

export interface Attachment {
  id: string;
  filename: string;
  mimeType?: string;
  size: number;
  content?: string;
}

export interface Comment {
  id: string;
  author?: Person;
  created?: string;
  body: RichText;
  renderedBody?: string;
  /** The role or group that alone may read it. */
  visibility?: { type?: string; value?: string } | null;
  /** False for a service desk's internal note, on Cloud. Data Center says so in `properties`. */
  jsdPublic?: boolean;
  properties?: { key: string; value?: { internal?: boolean | string } }[];
}

export interface IssueType {
  id: string;
  name: string;
  subtask?: boolean;
  hierarchyLevel?: number;
}

export interface Issue {
  key: string;
  names?: Record<string, string>;
  renderedFields?: Record<string, unknown>;
  fields?: {
    [id: string]: unknown;
    summary?: string;
    status?: { name: string };
    issuetype?: IssueType;
    project?: { projectTypeKey?: string };
    security?: { name?: string } | null;
    priority?: { name: string };
    assignee?: Person | null;
    labels?: string[];
    parent?: Issue;
    subtasks?: Issue[];
    issuelinks?: { type: { inward: string; outward: string }; inwardIssue?: Issue; outwardIssue?: Issue }[];
    description?: RichText;
    attachment?: Attachment[];
  };
}

export interface FieldMeta {
  fieldId: string;
  name: string;
  required?: boolean;
  hasDefaultValue?: boolean;
  allowedValues?: { id?: string; name?: string; value?: string }[];
  schema?: { type?: string; items?: string; custom?: string };
}

/** What an action gives. */
export interface Answer<Action extends keyof TicketOutputByAction> {
  content: Parts;
  data: TicketOutputByAction[Action];
}
