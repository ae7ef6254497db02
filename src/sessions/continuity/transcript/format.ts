/** What one transcript line adds to the thread. */
export interface Entry {
  role?: 'user' | 'assistant' | 'summary';
  text?: string;
  /** Whether the agent still had work to do once this line was written. */
  midTurn?: boolean;
}

export type Fields = Record<string, unknown>;

/** Is given each line of one transcript, newest first. */
export type LineReader = (line: Fields) => Entry | undefined;

export const fieldsOf = (value: unknown): Fields => (typeof value === 'object' && value ? (value as Fields) : {});

/** Content is a string or a list of parts in every client. */
export function partsOf(content: unknown): Fields[] {
  if (typeof content === 'string') return [{ text: content }];
  return Array.isArray(content) ? content.map(fieldsOf) : [];
}

export const textOf = (parts: Fields[]): string =>
  parts.flatMap((part) => (typeof part.text === 'string' ? part.text : [])).join('\n');
