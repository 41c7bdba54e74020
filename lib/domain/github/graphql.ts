// GitHub's GraphQL API, through `gh api`. Values travel as JSON on gh's stdin, where it fills nothing in.

import { ghError } from "./faults.ts";
import { type Gh, runGh } from "./gh.ts";

const MAX_PAGES = 30;

export interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** What a query must ask of a connection for `allNodes`. */
export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

/** A reply with errors throws, even if it holds some data. A mutation is never sent twice. */
export async function graphql<T>(gh: Gh, query: string, variables: object): Promise<T> {
  const args = ["api", "--include", ...(gh.host ? ["--hostname", gh.host] : []), "graphql", "--input", "-"];
  const input = JSON.stringify({ query, variables });
  const { stdout } = await runGh(gh, { args, input, writes: query.startsWith("mutation") });
  try {
    const { data } = JSON.parse(stdout);
    if (!data) throw new Error("It held no data.");
    return data;
  } catch (cause) {
    throw Object.assign(ghError("unreachable", "the reply was not GraphQL's"), { cause });
  }
}

/** The nodes of `first` and of all later pages. A list over the limit throws, since a part could hide what waits. */
export async function allNodes<T>(first: Page<T>, next: (after: string | null) => Promise<Page<T>>): Promise<T[]> {
  const all = [...first.nodes];
  for (let [page, number] = [first, 1]; page.pageInfo.hasNextPage; number++) {
    if (number === MAX_PAGES) throw ghError("refused", `a list has more than the limit of ${MAX_PAGES} pages`);
    page = await next(page.pageInfo.endCursor);
    all.push(...page.nodes);
  }
  return all;
}

/** A list of 100 from the query's `$after`. */
export function connection(name: string, fields: string): string {
  return `${name}(first: 100, after: $after) { ${PAGE_INFO} nodes { ${fields} } }`;
}

export async function nextPage<T>(
  gh: Gh,
  on: { type: string; id: string },
  list: string,
  after: string | null,
): Promise<Page<T>> {
  const query = `query Page($id: ID!, $after: String) { node(id: $id) { ... on ${on.type} { page: ${list} } } }`;
  const { node } = await graphql<{ node: { page: Page<T> } | null }>(gh, query, { id: on.id, after });
  if (!node) throw ghError("not-found");
  return node.page;
}
