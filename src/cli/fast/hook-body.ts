// Run by hook.ts, through the compile cache.
import { runHook } from '../../agents/hook/main.ts';

void runHook(process.argv.slice(2));
