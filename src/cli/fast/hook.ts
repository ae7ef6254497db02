// The shell entry and the launcher send a hook call here, past the command-line parser.
import { runHook } from '../../agents/hook/main.ts';

void runHook(process.argv.slice(2));
