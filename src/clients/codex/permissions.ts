import { join } from 'node:path';
import { tryReadText } from '../../store/files.ts';
import { type ClientPermissions, END_COMMAND, type SessionStart } from '../permissions.ts';

const NO_SANDBOX_FLAG = /^(--yolo|--dangerously-bypass-approvals-and-sandbox|(\S+=)?"?danger-full-access"?)$/;
const SANDBOX_FLAG = /^(--full-auto|(\S+=)?"?(read-only|workspace-write)"?)$/;
const NO_SANDBOX_SETTING = /^\s*sandbox_mode\s*=\s*["']danger-full-access["']/m;

function isSandboxed({ words, folder }: SessionStart): boolean {
  if (words().some((word) => NO_SANDBOX_FLAG.test(word))) return false;
  if (words().some((word) => SANDBOX_FLAG.test(word))) return true;
  // What follows the first table's heading may be a profile that is not in use.
  const [topLevel = ''] = (tryReadText(join(folder, 'config.toml')) ?? '').split(/^\s*\[/m);
  return !NO_SANDBOX_SETTING.test(topLevel);
}

const RULES = `prefix_rule(pattern=${JSON.stringify(END_COMMAND.split(' '))}, decision="allow")
# Without this, the rule would also let any other file of that name out of the sandbox, when called by its path.
host_executable(name="mac-pressure", paths=[])
`;

export const permissions: ClientPermissions = {
  flags: { allowList: undefined, bypass: NO_SANDBOX_FLAG },
  // It limits what a command can do, and not which ones run.
  accessOf: () => 'any',
  isSandboxed,
  listedRules: [],
  ruleFile: { path: 'rules/mac-pressure.rules', text: RULES },
};
