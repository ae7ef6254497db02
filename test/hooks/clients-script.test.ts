// `hooks/clients.sh` is made here, from each client's `hooks.ts`. Refresh it with vitest --update.
import { expect, test } from 'vitest';
import { CLIENTS } from '../../src/clients/index.ts';
import { installedPath } from '../../src/store/installation.ts';
import { CLOCK_SLACK_MS, DEFAULT_OUTER_FOLDER } from '../../src/store/light/read-verdict.ts';

const HEADER = [
  '# What mac-pressure-hook knows of the light and of each client. Made from src/, so do not edit it, but run:',
  '#   npx vitest run test/hooks/clients-script.test.ts --update',
];

function branchOf({ id, hooks: { eventNames, sessionVariable, mindsUnreadPayload } }) {
  const renamings = Object.entries(eventNames).map(([ours, theirs]) => `  ${theirs}) event=${ours} ;;`);
  const lines = [
    ...(sessionVariable ? [`session=\${${sessionVariable}-}`] : []),
    ...(mindsUnreadPayload ? [`${mindsUnreadPayload} && minds_unread_payload=yes`] : []),
    ...(renamings.length > 0 ? ['case $event in', ...renamings, 'esac'] : []),
  ];
  return [`  ${id})`, ...[...lines, ';;'].map((line) => `    ${line}`)];
}

test('the shell entry knows every client', async () => {
  const constants = `clock_slack=${CLOCK_SLACK_MS / 1000} default_outer=${DEFAULT_OUTER_FOLDER}`;
  const script = [...HEADER, constants, 'case $client in', ...Object.values(CLIENTS).flatMap(branchOf), 'esac\n'].join(
    '\n',
  );
  await expect(script).toMatchFileSnapshot(installedPath('hooks/clients.sh'));
});
