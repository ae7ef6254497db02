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
