import type { Paint } from '../paint.ts';

export interface Page {
  width: number;
  paint: Paint;
}

/** Draws a part of the view in at most `rows` lines, its heading included. */
export type Panel = (rows: number) => string[];

/** A rule across the page, with a title and an optional note. */
export function heading(title: string, note: string, { width, paint }: Page): string {
  const rest = `${note && ` ${note}`} `;
  return paint('strong', title) + paint('faint', rest + '─'.repeat(Math.max(0, width - title.length - rest.length)));
}

interface List<Item> {
  title: string;
  note?: string;
  items: Item[];
  /** Ways to draw an item, from the fullest to the shortest. */
  forms: ((item: Item, index: number) => string[])[];
}

/** Shortens the items from the last one up, and only then leaves some out. */
export function listPanel<Item>({ title, note = '', items, forms }: List<Item>, page: Page): Panel {
  return (rows) => {
    const room = rows - 1;
    const drawn = items.slice(0, room).map((item, index) => forms.map((form) => form(item, index)));
    const chosen = drawn.map(([fullest = []]) => fullest);
    const excess = (): number => chosen.flat().length - room;
    for (let form = 1; form < forms.length; form++) {
      for (let index = chosen.length - 1; index >= 0 && excess() > 0; index--)
        chosen[index] = drawn[index]?.[form] ?? [];
    }
    while (chosen.length > 1 && excess() > 0) chosen.pop();
    const hidden = items.length - chosen.length;
    const notes = [note, hidden > 0 && `${hidden} not shown`].filter(Boolean).join(', ');
    return [heading(title, notes, page), ...chosen.flat()].slice(0, rows);
  };
}
