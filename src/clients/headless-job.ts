/** What a job of `batch` that has a prompt is held to. */
export interface JobLimits {
  /** In the client's own syntax, as a list or as one line. Without any, the job can only read. */
  allowedTools?: string | string[];
  maxTurns: number;
  model?: string;
}

/** How to run a client without a person, held to a tool allow-list, a turn cap and no skills. */
export interface HeadlessJob {
  /** The arguments for the client's command, which must then read its prompt from standard input. */
  flagsFor(limits: JobLimits): string[];
  /** Matches an argument that would override one of those, and captures its flag. */
  limitFlag: RegExp;
}
