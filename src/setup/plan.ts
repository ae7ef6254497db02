import { codeOf, messageOf, refusal } from '../core/errors.ts';

/** One step of `install` or `uninstall`. All are planned before any is made, so a refusal changes nothing. */
export interface Change {
  /** An order, such as "add 12 hooks to FILE". */
  summary: string;
  /** What a dry run shows below the summary. */
  details?: string[];
  apply(): void | Promise<void>;
}

export interface Plan {
  changes: Change[];
  /** What the user should know, or has left to do. */
  notes: string[];
}

export const joinPlans = (plans: Partial<Plan>[]): Plan => ({
  changes: plans.flatMap(({ changes = [] }) => changes),
  notes: plans.flatMap(({ notes = [] }) => notes),
});

/** A full disk or a missing permission is for the user to mend, and no fault of ours. */
export async function applyChange({ summary, apply }: Change): Promise<string> {
  try {
    await apply();
    return `Done: ${summary}`;
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw refusal(`could not ${summary}: ${messageOf(error)}. Mend that, then run this again.`);
  }
}
