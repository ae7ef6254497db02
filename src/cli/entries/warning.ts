// The entry of dist/warning.cjs: a hook that can only warn. Without the config's libraries it starts in half the time.
// Only hooks/mac-pressure-hook calls it, with the values of the flags that it has read, and ignores how it exits.
import { runHook } from '../../hooks/answer.ts';
import { standardInput } from '../../hooks/standard-input.ts';

const [client, event, match, caller, seen] = process.argv.slice(2).map((word) => word || undefined);

void runHook({ client, event, match, caller, seen }, standardInput(), async () => []);
