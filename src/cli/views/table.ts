/** Rows of plain, single-width text as aligned lines. The columns in `rightAligned` hold figures. */
export function tableLines(rows: string[][], rightAligned: number[] = []): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const padded = (cell: string, column: number): string =>
    cell[rightAligned.includes(column) ? 'padStart' : 'padEnd'](widths[column] ?? 0);
  return rows.map((row) => row.map(padded).join('  ').trimEnd());
}
