const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);

/** Rows of cells as aligned lines. The columns in `rightAligned` hold figures. */
export async function tableLines(rows: string[][], rightAligned: number[] = []): Promise<string[]> {
  // string-width takes as long to load as Node takes to start, and most tables do not need it.
  const widthOf = rows.flat().every(isAscii) ? (text: string) => text.length : (await import('./fit-text.ts')).widthOf;
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => widthOf(row[column] ?? ''))));
  const aligned = (cell: string, column: number): string => {
    const filler = ' '.repeat((widths[column] ?? 0) - widthOf(cell));
    return rightAligned.includes(column) ? filler + cell : cell + filler;
  };
  return rows.map((row) => row.map(aligned).join('  ').trimEnd());
}
