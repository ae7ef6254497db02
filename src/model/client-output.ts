const CLIENT_OUTPUT = [
  /\/claude-\d+\/(.+\/)?tasks\/[^/]+\.output$/,
  /\/\.claude\/debug\/[^/]+\.(txt|log)$/,
  /\/\.codex\/log\/[^/]+\.log$/,
  /\/\.gemini\/tmp\/[^/]+\/tool-outputs\/[^/]+$/,
];

/** Whether the file is a client's own task output or log, which holds nobody's work. */
export const isClientOutput = (path: string): boolean => CLIENT_OUTPUT.some((pattern) => pattern.test(path));
