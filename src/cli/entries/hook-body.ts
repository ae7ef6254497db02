// Run by hook.ts, through the compile cache.
import { runHook } from '../../hooks/main.ts';

void runHook(process.argv.slice(2));
