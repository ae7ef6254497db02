import { applyChange, type Plan } from '../setup/plan.ts';

/** Makes a plan's changes, or with `dryRun` shows them in full. */
export async function carryOut({ changes }: Plan, dryRun = false): Promise<void> {
  if (changes.length === 0) console.log('Nothing to change.');
  for (const change of changes) {
    const { summary, details = [] } = change;
    console.log(dryRun ? [`Would ${summary}`, ...details].join('\n    ') : await applyChange(change));
  }
}

export function printNotes({ notes }: Plan): void {
  if (notes.length > 0) console.log(['\nLeft to you:', ...notes].join('\n  - '));
}
