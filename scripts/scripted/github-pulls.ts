// The stand-in GitHub lists, opens and edits pull requests.
import type { GitHub, Pull } from "./github.ts";
import { invalid, paged, type Reply, type Route } from "./github-http.ts";

export function pullRoutes({ pulls }: GitHub): Route[] {
  const labelOf = (head: string): string => (head.includes(":") ? head : `o:${head}`);
  const pullJson = ({ head, base, ...rest }: Pull): object => {
    return { ...rest, head: { label: labelOf(head), ref: head.replace(/^.*:/, "") }, base: { ref: base } };
  };
  const tooLong = (body = ""): Reply | undefined => {
    const message = "body is too long (maximum is 65536 characters)";
    return body.length > 65_536 ? invalid({ code: "custom", field: "body", message }) : undefined;
  };
  const find: Route[1] = (request) => {
    const { head = "", base, state = "open" } = Object.fromEntries(request.url.searchParams);
    // A head without its owner filters nothing.
    const found = pulls
      .filter((it) => !head.includes(":") || head === labelOf(it.head))
      .filter((it) => (!base || base === it.base) && [it.state, "all"].includes(state));
    return paged(request, found.toReversed().map(pullJson));
  };
  const open: Route[1] = ({ body }) => {
    const { title, head, base, ...rest } = JSON.parse(body);
    const [field] = Object.entries({ title, head, base }).find(([, value]) => !value) ?? [];
    if (field) return invalid({ code: "missing_field", field });
    if (labelOf(head) === labelOf(base))
      return invalid({ code: "custom", message: `No commits between ${base} and ${base}` });
    if (pulls.some((it) => it.state === "open" && it.base === base && labelOf(it.head) === labelOf(head)))
      return invalid({ code: "custom", message: `A pull request already exists for ${labelOf(head)}.` });
    const number = pulls.length + 1;
    const html_url = `https://github.com/o/r/pull/${number}`;
    const pull = { draft: false, ...rest, title, base, head: head.replace(/^o:/, ""), number, html_url, state: "open" };
    if (!tooLong(pull.body)) pulls.push(pull);
    return tooLong(pull.body) ?? { status: 201, body: pullJson(pull) };
  };
  const edit: Route[1] = ({ body }, number) => {
    const pull = pulls.find((it) => it.number === Number(number));
    // Only GraphQL can end a draft.
    const { draft: _draft, ...changes } = JSON.parse(body);
    return pull && (tooLong(changes.body) ?? { body: pullJson(Object.assign(pull, changes)) });
  };
  return [
    [/^GET \/pulls$/, find],
    [/^POST \/pulls$/, open],
    [/^PATCH \/pulls\/(\d+)$/, edit],
  ];
}
