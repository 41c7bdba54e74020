import { getDocumentProxy } from "unpdf";
import { limitInflation } from "./inflation.mjs";

/**
 * Pages are read in turn, so that only one is unpacked at a time.
 * @param {Uint8Array} bytes
 * @param {(why: string) => never} refuse
 * @returns {Promise<string>} Empty when no page has text.
 */
export async function pdfText(bytes, refuse) {
  const startPage = limitInflation(refuse);
  const pdf = await getDocumentProxy(new Uint8Array(bytes));
  const pages = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    startPage();
    const { items } = await (await pdf.getPage(number)).getTextContent();
    pages.push(items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join(""));
  }
  if (!pages.some((page) => page.trim())) return "";
  return pages.map((page, at) => `[Page ${at + 1} of ${pages.length}]\n${page.trim()}`).join("\n\n");
}
