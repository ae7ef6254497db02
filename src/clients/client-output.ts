const CLIENT_OUTPUT = [
  // In a temporary folder, or under a project's path with dashes for slashes: a person's folder can be `claude-4` too.
  /\/((tmp|T)\/claude-\d+\/|claude-\d+\/-)([^/]+\/){1,2}tasks\/[^/]+\.output$/,
  /\/\.claude\/debug\/[^/]+\.(txt|log)$/,
  /\/\.codex\/log\/[^/]+\.log$/,
  /\/\.gemini\/tmp\/[^/]+\/tool-outputs\/[^/]+$/,
];

/** Whether the file is a client's own task output or log, which holds nobody's work. */
export const isClientOutput = (path: string): boolean => CLIENT_OUTPUT.some((pattern) => pattern.test(path));
