import { type ClientPermissions, END_COMMAND } from '../permissions.ts';

const YOLO_FLAG = /^(--yolo|-[ds]*y[dsp]*|(--approval-mode=)?yolo)$/;

const POLICY = `[[rule]]
toolName = "run_shell_command"
commandPrefix = "${END_COMMAND}"
decision = "allow"
# The lowest, so that any rule of yours wins. Plan mode stays read-only.
priority = 0
modes = ["default", "autoEdit", "yolo"]
`;

export const permissions: ClientPermissions = {
  flags: { allowList: /^--allowed-tools(=|$)/, bypass: YOLO_FLAG },
  accessOf: ({ words }) => (words().some((word) => YOLO_FLAG.test(word)) ? 'any' : 'asked'),
  // It has none by default. With one, all of Gemini runs inside, and no rule lets a command out.
  isSandboxed: () => false,
  listedRules: [],
  ruleFile: { path: 'policies/mac-pressure.toml', text: POLICY },
};
