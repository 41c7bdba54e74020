// How the time to convert a page grows with its size, in the shapes that tend to be quadratic.
import { pageMarkdown } from "../extensions/web/convert/page.mjs";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";

const SHAPES: Record<string, (count: number) => string> = {
  "an ordered list": (count) => `<ol>${"<li>An item".repeat(count)}</ol>`,
  paragraphs: (count) => "<p>Some <b>text</b></p>".repeat(count),
  "a wide table": (count) => `<table>${`<tr>${"<td>a".repeat(count / 2)}`.repeat(2)}</table>`,
  "a long table": (count) => `<table>${"<tr><td>a<td><svg aria-label=Yes></svg>".repeat(count / 2)}</table>`,
  "code blocks": (count) => "<div><pre>a</pre></div>".repeat(count),
  "lines of code": (count) => `<pre>${'<div class="line"><span class="ln">1</span>a</div>'.repeat(count)}</pre>`,
  "white space": (count) => `<pre>a${" ".repeat(count * 100)}b</pre>`,
  "nesting, which is refused": (count) => "<div>".repeat(count * 10),
};

export default async function web(): Promise<Figure[]> {
  const timed = (html: string) => async (): Promise<number> => {
    const startedAt = performance.now();
    try {
      pageMarkdown(`<main>${html}</main>`, "https://a.example/");
    } catch (error) {
      if (!/levels deep/.test(`${error}`)) throw error;
    }
    return performance.now() - startedAt;
  };
  const figures: Figure[] = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const [large = 0, small = 0] = (await alternate(3, timed(shape(8000)), timed(shape(1000)))).map(median);
    figures.push(ratio(`A page 8 times as large: ${name}`, large, small, "ms", 20));
  }
  return figures;
}
