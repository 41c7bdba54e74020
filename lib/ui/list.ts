// pi's list, for rows that change while they are on screen.
import { getSelectListTheme } from "@earendil-works/pi-coding-agent";
import { SelectList } from "@earendil-works/pi-tui";

export interface ListState<T> {
  items: readonly T[];
  /** The index of the highlighted item. */
  selected: number;
  /** How many items show at once. A longer list takes one more line, which says where the highlight is. */
  height: number;
  label(item: T, width: number): string;
}

/** A `SelectList` keeps the items and the height that it was made with, so make a new one for each drawing or key. */
export function selectListOf<T>({ items, selected, height, label }: ListState<T>): SelectList {
  const list = new SelectList(
    items.map((_, index) => ({ value: String(index), label: "" })),
    height,
    getSelectListTheme(),
    { truncatePrimary: ({ item, maxWidth }) => label(items[Number(item.value)] as T, maxWidth) },
  );
  list.setSelectedIndex(selected);
  return list;
}

/** The index that is highlighted after a key. The list takes the arrows and the page keys, as the user has bound them. */
export function selectedAfter<T>(state: ListState<T>, key: string): number {
  const list = selectListOf(state);
  list.handleInput(key);
  return Number(list.getSelectedItem()?.value ?? 0);
}
