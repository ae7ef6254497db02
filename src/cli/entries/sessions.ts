// The entry of dist/sessions.cjs, to which bin/mac-pressure sends only `sessions` and `sessions --json`. Node parses a
// whole bundle before it runs any of it, and main.js takes it 45 ms.
import { printSessions } from '../commands/sessions-listing.ts';
import { runMain } from '../exit.ts';

void runMain(() => printSessions({ json: process.argv.includes('--json') }));
